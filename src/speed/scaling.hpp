#pragma once

#include <string>
#include <vector>

namespace ensign {

struct NodeTiming {
  double nodes = 0;
  double seconds = 0;
};

struct Projection {
  double nodes = 0;
  double seconds = 0;
  double low = 0;  // the 95% interval of one run
  double high = 0;
  std::string law;  // "12.0 + 3400 / n"
};

/// Fits scaling laws to timings at 2 or more counts. The interval spans those of all laws that fit.
Projection project_scaling(const std::vector<NodeTiming>& timings, double nodes);

/// For each count, ascending, what the timings at the other counts project.
std::vector<Projection> leave_each_count_out(const std::vector<NodeTiming>& timings);

}  // namespace ensign
