#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "ensign/recorder.hpp"
#include "model.hpp"
#include "sphere.hpp"

namespace swm {

/// The flow at one grid point, in SI units.
struct Point {
  double depth = 0;
  double u = 0;
  double v = 0;
  double vorticity = 0;
  double divergence = 0;
  double coriolis = 0;
};

/// Row by row from the north. Always in double precision, on the CPU.
std::vector<Point> grid_points(const Sphere& sphere, const State& state);

struct OutputField {
  const char* name;
  const char* units;
  const char* long_name;
  const char* standard_name;  // null where CF has none
};

inline constexpr int output_field_count = 10;

std::span<const OutputField> output_fields();

/// The value of one of those, by its number.
SWM_KERNEL inline double output_value(int field, const Point& p) {
  const double kinetic_energy = (p.u * p.u + p.v * p.v) / 2;
  const double rise = p.depth - mean_depth;
  switch (field) {
    case 0: return p.depth;
    case 1: return p.u;
    case 2: return p.v;
    case 3: return p.vorticity;
    case 4: return p.divergence;
    case 5: return std::sqrt(2 * kinetic_energy);
    case 6: return kinetic_energy;
    case 7: return p.vorticity * p.vorticity / 2;
    case 8: return (p.vorticity + p.coriolis) / p.depth;
    default: return p.depth * kinetic_energy + gravity * rise * rise / 2;
  }
}

/// Computes the output fields on a device, and hands them to the recorder where they lie.
void record_on_cpu(const Sphere& sphere, const State& state, bool doubles, std::size_t step,
                   ensign::Recorder& recorder);
void record_on_gpu(const Sphere& sphere, const State& state, bool doubles, std::size_t step,
                   ensign::Recorder& recorder);

}  // namespace swm
