#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "scoring/kernels/ensemble_cells.hpp"

namespace ensign {

/// Called like score_ensemble_cpu, with members that are all floats or all doubles.
using EnsembleScorer = std::function<void(std::span<const LevelView>, LevelView, std::span<EnsembleCell>)>;

/// Gives the CPU's bits, on that GPU. It copies one tile of about `tile_bytes` while it scores
/// another, and keeps its buffers between calls, so it is for one thread at a time.
EnsembleScorer gpu_ensemble_scorer(int gpu = 0, std::size_t tile_bytes = 16U << 20U);

}  // namespace ensign
