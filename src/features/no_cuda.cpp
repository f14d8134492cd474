#include <memory>
#include "compute/gpu.hpp"
#include "features/gpu_sums.hpp"

namespace ensign {

std::unique_ptr<GpuSums> gpu_sums(const SumPlan& /*plan*/, const FieldView& /*field*/) {
  reject_gpu_field();
}

}  // namespace ensign
