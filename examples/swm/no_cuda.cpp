#include <stdexcept>

#include "diagnostics.hpp"
#include "model.hpp"

namespace swm {

void record_on_gpu(const Sphere& /*sphere*/, const State& /*state*/, bool /*doubles*/, std::size_t /*step*/,
                   ensign::Recorder& /*recorder*/) {
  throw std::logic_error("a build without CUDA has no GPU to run on");
}

std::unique_ptr<Model> cuda_model(const Sphere& /*sphere*/, const Physics& /*physics*/,
                                  Arithmetic /*arithmetic*/, const Rounding& /*rounding*/) {
  throw std::logic_error("a build without CUDA has no GPU to run on");
}

}  // namespace swm
