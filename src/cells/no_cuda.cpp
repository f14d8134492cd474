#include "cells/cell_counter.hpp"
#include "core/error.hpp"

namespace ensign {

std::unique_ptr<CellCounter> cuda_cell_counter(const CellPlan& /*plan*/, int /*gpu*/) {
  reject("--device cuda", "this ensign was built without CUDA", "Use --device cpu");
}

}  // namespace ensign
