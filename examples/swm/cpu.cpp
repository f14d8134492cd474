#include "cpu.hpp"

#include "equations.hpp"

namespace swm {

std::unique_ptr<Model> cpu_model(const Sphere& sphere, const Physics& physics, Arithmetic arithmetic,
                                 const Rounding& rounding) {
  return make_model<Cpu>(sphere, physics, arithmetic, rounding);
}

}  // namespace swm
