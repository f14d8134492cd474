#include "cpu.hpp"

#include "equations.hpp"

namespace swm {

std::unique_ptr<Model> cpu_model(const Sphere& sphere, const Physics& physics, Arithmetic arithmetic) {
  return make_model<Cpu>(sphere, physics, arithmetic);
}

}  // namespace swm
