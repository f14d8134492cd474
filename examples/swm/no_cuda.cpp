#include <stdexcept>

#include "model.hpp"

namespace swm {

std::unique_ptr<Model> cuda_model(const Sphere& /*sphere*/, const Physics& /*physics*/,
                                  Arithmetic /*arithmetic*/, const Rounding& /*rounding*/) {
  throw std::logic_error("a build without CUDA has no GPU to run on");
}

}  // namespace swm
