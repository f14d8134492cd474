#include <cstddef>
#include <span>
#include "compute/gpu.hpp"
#include "data/perturbation.hpp"

namespace ensign {

void read_gpu_level(const FieldView& /*field*/, std::size_t /*level*/, std::span<double> /*values*/) {
  reject_gpu_field();
}

void perturb_on_gpu(FieldPerturbation /*perturbation*/) {
  reject_gpu_field();
}

}  // namespace ensign
