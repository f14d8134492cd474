#pragma once

#include <span>
#include <vector>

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
  double (*value)(const Point&);
};

std::span<const OutputField> output_fields();

}  // namespace swm
