#pragma once

#include <cstddef>

#include "scoring/metrics.hpp"

namespace ensign {

inline constexpr std::size_t most_starts_quoted = 100000;

/// How much a loss varies from one training of a recipe to the next.
struct SeedNoise {
  struct Side {
    std::size_t runs = 1;
    double variance = 0;  // of one run's score
  };

  Side control;
  Side candidate;

  [[nodiscard]] bool is_known() const { return control.runs > 1 || candidate.runs > 1; }
  /// By Welch's method. A side of one run is taken to vary as the other does. 0 where both are one run.
  [[nodiscard]] double half_width(double risk) const;
};

/// How far a statistic over successive starts may be from its long-run value.
struct Uncertainty {
  std::size_t starts = 0;
  double standard_error = 0;  // infinite with fewer than three starts
  double inflation = 1;       // of the variance, for the correlation of successive starts
  SeedNoise seeds;

  /// The distance to a one-sided bound that misses with chance `risk`.
  [[nodiscard]] double half_width(double risk) const;
  /// How many starts would bring that bound within `distance`, up to `most_starts_quoted`.
  [[nodiscard]] std::size_t starts_for(double distance, double risk) const;
  /// And how many runs a side, together with those starts.
  [[nodiscard]] std::size_t seeds_for(double distance, double risk) const;
};

/// The jackknife's variance, inflated as for an AR(2) process. benchmarks/scoring/sign_off.cpp measures how
/// often its bounds miss.
Uncertainty uncertainty_of(const Estimate& statistic);

}  // namespace ensign
