#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cells/cell_counter.hpp"

// The set-up of each grid-cell test. Each rejects one that could never fail.
namespace ensign {

struct EnsembleSizes {
  std::size_t reference = 0;
  std::size_t candidate = 0;
  std::size_t control = 0;
  bool control_from_reference = false;  // then it is pooled with the reference for the overall verdict
};

struct MannWhitneyOptions {
  double alpha = 0.005;      // of the overall verdict
  double cell_alpha = 0.05;  // of each test in a cell
  std::size_t subsamples = 100;
  std::optional<std::size_t> subsample_size;  // by default 20, or two fifths of the smallest ensemble
  std::optional<std::size_t> permutations;    // by default 1000, or 5 / alpha
  std::uint64_t seed = 1;
};

CellPlan mann_whitney_plan(const EnsembleSizes& sizes, const MannWhitneyOptions& options = {});
CellPlan kolmogorov_smirnov_plan(std::size_t members, std::size_t runs, double alpha);
CellPlan z_score_plan(std::size_t members, std::size_t runs, double limit);

}  // namespace ensign
