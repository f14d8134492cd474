#include "diagnostics.hpp"
#include <cstddef>
#include <span>
#include <vector>

#include "cpu.hpp"
#include "device_diagnostics.hpp"

namespace swm {

std::vector<Point> grid_points(const Sphere& sphere, const State& state) {
  return points_on<Cpu>(sphere, state);
}

void record_on_cpu(const Sphere& sphere, const State& state, bool doubles, std::size_t step,
                   ensign::Recorder& recorder) {
  (doubles ? record_on<Cpu, double> : record_on<Cpu, float>)(sphere, state, false, step, recorder);
}

std::span<const OutputField> output_fields() {
  static const OutputField fields[output_field_count] = {
      {"h", "m", "depth of the fluid", nullptr},
      {"u", "m s-1", "eastward wind", "eastward_wind"},
      {"v", "m s-1", "northward wind", "northward_wind"},
      {"vo", "s-1", "relative vorticity", "atmosphere_relative_vorticity"},
      {"d", "s-1", "divergence", "divergence_of_wind"},
      {"speed", "m s-1", "wind speed", "wind_speed"},
      {"ke", "m2 s-2", "kinetic energy per unit mass", "specific_kinetic_energy_of_air"},
      {"enstrophy", "s-2", "half the squared relative vorticity", nullptr},
      {"pv", "m-1 s-1", "shallow-water potential vorticity", nullptr},
      {"energy", "m3 s-2", "kinetic and available potential energy of a column, per unit density", nullptr}};
  return fields;
}

}  // namespace swm
