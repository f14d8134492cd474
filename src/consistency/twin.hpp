#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>
#include "consistency/location.hpp"
#include "consistency/reference.hpp"

// The twin test: runs with the members' own seeds may differ from them by ten times what a trusted build
// does. docs/methods.md has the formulas.

namespace ensign {

/// The numbers of runs after which a verdict is sought.
inline constexpr std::array<std::size_t, 4> twin_looks{3, 6, 12, 30};

struct TwinOptions {
  double alpha = 0.005;
  bool dithered = false;
  bool is_last_look = false;  // no more runs will come
};

/// Sizes over their limits: above 1 is beyond.
struct TwinExcess {
  double bias = 0;      // of the mean twin
  double distance = 0;  // that enough twins reach to rule out chance
  double wild = 0;      // of the farthest twin

  [[nodiscard]] double worst() const { return std::max({bias, distance, wild}); }
};

/// A variable at one time, on its worst level.
struct TwinField {
  std::string variable;
  std::string units;
  std::optional<std::size_t> time;
  double difference = 0;  // the median twin's distance
  double limit = 0;       // on that
  TwinExcess excess;
};

struct TwinResult {
  enum class State { identical, passed, undecided, failed, unpaired };
  State state = State::undecided;
  std::size_t runs = 0;
  bool dithered = false;
  std::vector<std::string> trusted;
  TwinExcess excess;  // the worst of each kind; a check that had too few runs to fail is at most 1
  std::vector<TwinField> fields;    // worst first
  std::optional<FaultPlace> place;  // unless it passed
};

/// The reference must have allowances, and no twin may be faulty.
TwinResult twin_test(const Reference& reference, const Candidate& twins, const TwinOptions& options);

}  // namespace ensign
