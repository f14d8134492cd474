#pragma once

#include <cstddef>
#include <vector>
#include "diagnostics.hpp"
#include "elementary.hpp"
#include "modes.hpp"
#include "transform.hpp"

namespace swm {

/// A point of the transform's grid.
struct Place {
  int cell;
  double cos_latitude;
  double coriolis;
};

/// Row by row from the north, in double precision, in the device's memory.
template <class Device>
typename Device::template Array<Point> points_on(const Sphere& sphere, const State& state) {
  constexpr int east_wind = State::fields;
  constexpr int north_wind = east_wind + 1;
  Transform<Device, Fp64> transform(sphere, north_wind + 1, Direction::to_grid);
  const typename Device::template Array<Mode<double>> mode_array(list_modes<double>(sphere));
  const typename Device::template Array<double> state_array(state.values);
  const Mode<double>* modes = mode_array.data();
  const auto spectrum = complex_rows(state_array.data(), State::fields);
  const auto flow = transform.spectrum();
  Device::for_each(sphere.modes(), 1, [=] SWM_KERNEL(int k, int) {
    for (int field = 0; field < State::fields; ++field) flow.set(k, field, spectrum.get(k, field));
    flow.set(k, east_wind, modes[k].east_wind(spectrum, State::vorticity, State::divergence));
    flow.set(k, north_wind, modes[k].north_wind(spectrum, State::vorticity, State::divergence));
  });
  transform.run();

  std::vector<Place> listed;
  for (int i = 0; i < sphere.meridians(); ++i) {
    for (int j = 0; j < sphere.hemisphere_rows(); ++j) {
      const double coriolis = 2 * earth_rotation * sine(sphere.grid().latitudes[j]);
      listed.push_back({sphere.row(i, j) * sphere.columns() + i % sphere.columns(),
                        cosine(sphere.grid().latitudes[j]), i < sphere.columns() ? coriolis : -coriolis});
    }
  }
  const typename Device::template Array<Place> place_array(listed);
  typename Device::template Array<Point> point_array(listed.size());
  const Place* places = place_array.data();
  Point* points = point_array.data();
  const Grids<double> grids = transform.grids();
  const int rows = sphere.hemisphere_rows();
  Device::for_each(sphere.meridians(), rows, [=] SWM_KERNEL(int i, int j) {
    const Place place = places[i * rows + j];
    points[place.cell] = {mean_depth + grids(State::geopotential, i, j) / gravity,
                          grids(east_wind, i, j) / place.cos_latitude,
                          grids(north_wind, i, j) / place.cos_latitude,
                          grids(State::vorticity, i, j),
                          grids(State::divergence, i, j),
                          place.coriolis};
  });
  return point_array;
}

template <class Device, class Real>
void record_on(const Sphere& sphere, const State& state, bool on_gpu, std::size_t step,
               ensign::Recorder& recorder) {
  const auto point_array = points_on<Device>(sphere, state);
  const std::size_t cells = point_array.size();
  typename Device::template Array<Real> value_array(output_field_count * cells);
  const Point* points = point_array.data();
  Real* values = value_array.data();
  Device::for_each(output_field_count, static_cast<int>(cells), [=] SWM_KERNEL(int field, int cell) {
    values[field * cells + cell] = static_cast<Real>(output_value(field, points[cell]));
  });
  for (const OutputField& field : output_fields()) {
    ensign::FieldView view(values, cells);
    view.on_gpu = on_gpu;
    recorder.add(field.name, view, step, field.units);
    values += cells;
  }
}

}  // namespace swm
