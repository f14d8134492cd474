#include "diagnostics.hpp"

#include <cmath>

#include "cpu.hpp"
#include "elementary.hpp"
#include "modes.hpp"
#include "transform.hpp"

namespace swm {
namespace {

double kinetic_energy_of(const Point& point) {
  return (point.u * point.u + point.v * point.v) / 2;
}

}  // namespace

std::vector<Point> grid_points(const Sphere& sphere, const State& state) {
  enum { east_wind = State::fields, north_wind, fields };
  Transform<Cpu, Fp64> transform(sphere, fields, Direction::to_grid);
  const auto flow = transform.spectrum();
  for (const Mode<double>& mode : list_modes<double>(sphere)) {
    const int k = mode.index;
    for (int field = 0; field < State::fields; ++field) flow.set(k, field, state.spectrum().get(k, field));
    flow.set(k, east_wind, mode.east_wind(state.spectrum(), State::vorticity, State::divergence));
    flow.set(k, north_wind, mode.north_wind(state.spectrum(), State::vorticity, State::divergence));
  }
  transform.run();

  const Grids<double> grids = transform.grids();
  std::vector<Point> points(sphere.grid().values.size());
  for (int j = 0; j < sphere.hemisphere_rows(); ++j) {
    const double cos_latitude = cosine(sphere.grid().latitudes[j]);
    const double coriolis = 2 * earth_rotation * sine(sphere.grid().latitudes[j]);
    for (int i = 0; i < sphere.meridians(); ++i) {
      points[sphere.row(i, j) * sphere.columns() + i % sphere.columns()] = {
          .depth = mean_depth + grids(State::geopotential, i, j) / gravity,
          .u = grids(east_wind, i, j) / cos_latitude,
          .v = grids(north_wind, i, j) / cos_latitude,
          .vorticity = grids(State::vorticity, i, j),
          .divergence = grids(State::divergence, i, j),
          .coriolis = i < sphere.columns() ? coriolis : -coriolis};
    }
  }
  return points;
}

std::span<const OutputField> output_fields() {
  static const OutputField fields[] = {
      {"h", "m", "depth of the fluid", nullptr, [](const Point& p) { return p.depth; }},
      {"u", "m s-1", "eastward wind", "eastward_wind", [](const Point& p) { return p.u; }},
      {"v", "m s-1", "northward wind", "northward_wind", [](const Point& p) { return p.v; }},
      {"vo", "s-1", "relative vorticity", "atmosphere_relative_vorticity",
       [](const Point& p) { return p.vorticity; }},
      {"d", "s-1", "divergence", "divergence_of_wind", [](const Point& p) { return p.divergence; }},
      {"speed", "m s-1", "wind speed", "wind_speed",
       [](const Point& p) { return std::sqrt(2 * kinetic_energy_of(p)); }},
      {"ke", "m2 s-2", "kinetic energy per unit mass", "specific_kinetic_energy_of_air", kinetic_energy_of},
      {"enstrophy", "s-2", "half the squared relative vorticity", nullptr,
       [](const Point& p) { return p.vorticity * p.vorticity / 2; }},
      {"pv", "m-1 s-1", "shallow-water potential vorticity", nullptr,
       [](const Point& p) { return (p.vorticity + p.coriolis) / p.depth; }},
      {"energy", "m3 s-2", "kinetic and available potential energy of a column, per unit density", nullptr,
       [](const Point& p) {
         const double rise = p.depth - mean_depth;
         return p.depth * kinetic_energy_of(p) + gravity * rise * rise / 2;
       }}};
  return fields;
}

}  // namespace swm
