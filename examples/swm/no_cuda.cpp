#include "core/error.hpp"
#include "model.hpp"

namespace swm {

std::unique_ptr<Model> cuda_model(const Sphere& /*sphere*/, const Physics& /*physics*/,
                                  Arithmetic /*arithmetic*/) {
  ensign::reject("--device cuda", "this program was built without CUDA",
                 "Use --device cpu, or build with nvcc");
}

}  // namespace swm
