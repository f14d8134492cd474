#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "consistency/hold_out.hpp"
#include "consistency/reference.hpp"
#include "ensign/calibrate.hpp"

namespace ensign {

struct TimeNormality {
  std::string label;  // the file, and the output time where it says one
  std::size_t features = 0;
  std::vector<std::string> non_normal;
  std::map<std::string, double> sigmas;  // by a name that the feature has at every time
  bool fills_the_field = false;          // members differ by a good part of the fields' own variation
  bool is_saturated = false;

  [[nodiscard]] double share() const {
    return static_cast<double>(non_normal.size()) / static_cast<double>(features);
  }
};

struct ClassicFindings {
  std::size_t components = 0;
  double sigma = 0;
  FalseAlarms alarms;
  std::size_t advised_components = 0;  // those that explain 95% of the variance
  double advised_sigma = 0;            // the least, from 2 up, at which they gave no more than alpha
};

struct DetectableShift {
  std::size_t members = 0;
  std::size_t runs = 0;
  std::optional<double> sigmas;  // absent where the test could never fail, or the ensemble is too small
};

/// What was measured on one reference.
struct Calibration {
  std::string name;
  std::size_t members = 0;
  std::size_t features = 0;  // that respond to the perturbation
  HoldOut hold_out;
  std::vector<std::pair<std::string, FalseAlarms>> alarms;  // by rule, the default first
  std::optional<ClassicFindings> classic;
  std::string why_no_classic;
  std::vector<DetectableShift> detectable;  // by members, then by runs
  std::vector<TimeNormality> times;
  std::vector<std::string> zero_variables;
};

/// Marks the times at which the spread has grown so far that it hides small bugs. The calibrations are in
/// order of time.
void mark_saturation(std::vector<Calibration>& calibrations);

/// Measures each statistical rule on the reference's own members.
Calibration calibrate_reference(const Reference& reference, const CalibrateOptions& options);

}  // namespace ensign
