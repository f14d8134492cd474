#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "features/ensemble.hpp"

namespace ensign {

/// A member so far from all others that it alone sets a feature's sigma, and so blunts the test.
struct Outlier {
  std::size_t member = 0;
  std::size_t feature = 0;
  double inflation = 1;   // of sigma
  bool blown_up = false;  // it is off by a good part of the field's own size
};

/// The worst first. A rare event, which leaves most members exactly alike, is none.
std::vector<Outlier> find_outliers(const Ensemble& ensemble);

/// A warning, or nothing.
std::vector<std::string> outlier_notes(const Ensemble& ensemble);

}  // namespace ensign
