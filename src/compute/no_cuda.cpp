#include "compute/gpu.hpp"

namespace ensign {

const GpuSurvey& survey_gpus() {
  static const GpuSurvey none{.why_none = "this program was built without CUDA"};
  return none;
}

}  // namespace ensign
