#include <stdexcept>

#include "scoring/kernels/ensemble_gpu.hpp"

namespace ensign {

EnsembleScorer gpu_ensemble_scorer(int /*gpu*/, std::size_t /*tile_bytes*/) {
  throw std::logic_error("a build without CUDA finds no GPU to choose");
}

}  // namespace ensign
