#include "initial.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "diagnostics.hpp"
#include "elementary.hpp"
#include "modes.hpp"

namespace swm {
namespace {

using std::numbers::pi;
using Spectrum = std::vector<Complex<double>>;

template <class Function>
Map map_of(const Sphere& sphere, Function value) {
  Map map = sphere.grid();
  auto cell = map.values.begin();
  for (const double latitude : map.latitudes) {
    for (const double longitude : map.longitudes) *cell++ = value(latitude, longitude);
  }
  return map;
}

/// By plain quadrature, which serves any grid, up to `most_degree` or what that grid resolves.
Spectrum project(const Sphere& sphere, const Map& map, int most_degree) {
  const int columns = static_cast<int>(map.longitudes.size());
  const int rows = static_cast<int>(map.latitudes.size());
  most_degree = std::min({most_degree, rows - 1, (columns - 1) / 2});
  Spectrum turns;
  for (const double longitude : map.longitudes) turns.push_back({cosine(longitude), -sine(longitude)});

  Spectrum spectrum(sphere.modes());
  Spectrum terms(columns);
  for (int row = 0; row < rows; ++row) {
    const std::vector<double> functions = sphere.legendre(map.latitudes[row]);
    for (int i = 0; i < columns; ++i)
      terms[i] = {map.values[row * columns + i] * map.weights[row] / columns, 0};
    for (int m = 0; m <= std::min(sphere.truncation(), most_degree); ++m) {
      Complex<double> wave;
      for (int i = 0; i < columns; ++i) {
        wave = wave + terms[i];
        terms[i] = terms[i] * turns[i];
      }
      for (int k = sphere.mode(m, m); k <= sphere.mode(m, most_degree); ++k) {
        spectrum[k] = spectrum[k] + wave * functions[k];
      }
    }
  }
  return spectrum;
}

void add_depth(const Sphere& sphere, const Map& depth, State& state) {
  const Spectrum change = project(sphere, depth, sphere.truncation());
  const auto spectrum = state.spectrum();
  for (int k = 0; k < sphere.modes(); ++k) {
    spectrum.set(k, State::geopotential, spectrum.get(k, State::geopotential) + change[k] * gravity);
  }
}

Spectrum project_component(const Sphere& sphere, Map wind) {
  // At a pole itself, the wind over the cosine of latitude has no value.
  constexpr double farthest = pi / 2 - 1e-3;
  for (double& latitude : wind.latitudes) latitude = std::clamp(latitude, -farthest, farthest);
  auto cell = wind.values.begin();
  for (const double latitude : wind.latitudes) {
    const double cos_latitude = cosine(latitude);
    for (std::size_t i = 0; i < wind.longitudes.size(); ++i) *cell++ /= cos_latitude;
  }
  return project(sphere, wind, sphere.truncation() + 1);
}

State rotational_flow(const Sphere& sphere, const Map& east_wind, const Map& north_wind) {
  const Spectrum east = project_component(sphere, east_wind);
  const Spectrum north = project_component(sphere, north_wind);
  std::vector<double> both;
  for (int k = 0; k < sphere.modes(); ++k)
    both.insert(both.end(), {east[k].re, north[k].re, east[k].im, north[k].im});
  const auto wind = complex_rows(both.data(), 2);
  State state(sphere);
  for (const Mode<double>& mode : list_modes<double>(sphere)) {
    state.spectrum().set(mode.index, State::vorticity, mode.curl(wind, 0, 1) * mode.kept);
  }
  return state;
}

State with_balanced_height(const Sphere& sphere, State state) {
  const State rate = cpu_model(sphere, {}, Arithmetic::fp64)->tendency(state);
  for (const Mode<double>& mode : list_modes<double>(sphere)) {
    if (mode.index == 0) continue;
    const auto imbalance = rate.spectrum().get(mode.index, State::divergence);
    state.spectrum().set(mode.index, State::geopotential, imbalance * (1 / mode.laplacian));
  }
  return state;
}

double jet_wind(double latitude, double /*longitude*/) {
  constexpr double south = pi / 7;
  constexpr double north = pi / 2 - south;
  if (latitude <= south || latitude >= north) return 0;
  return 80 *
         exponential(1 / ((latitude - south) * (latitude - north)) + 4 / ((north - south) * (north - south)));
}

}  // namespace

State unstable_jet(const Sphere& sphere, std::uint64_t variant) {
  ensign::Random random(variant, "bump");
  const auto varied = [&](double usual, double range) {
    return usual + (variant == 0 ? 0 : range * random.symmetric());
  };
  const double bump_height = varied(120, 40);
  const double bump_latitude = varied(pi / 4, pi / 36);
  const double bump_longitude = varied(0, pi);
  const Map bump = map_of(sphere, [&](double latitude, double longitude) {
    const double x = 3 * std::remainder(longitude - bump_longitude, 2 * pi);
    const double y = 15 * (latitude - bump_latitude);
    return bump_height * cosine(latitude) * exponential(-x * x - y * y);
  });
  State state = balanced_state(sphere, map_of(sphere, jet_wind), sphere.grid());
  add_depth(sphere, bump, state);
  return state;
}

State williamson2(const Sphere& sphere) {
  constexpr double speed = 2 * pi * earth_radius / (12 * 86400);
  const Map wind = map_of(sphere, [](double latitude, double) { return speed * cosine(latitude); });
  const Map depth = map_of(sphere, [](double latitude, double) {
    const double drop = (earth_radius * earth_rotation + speed / 2) * speed * sine(latitude) * sine(latitude);
    return (2.94e4 - drop) / gravity - mean_depth;
  });
  State state = rotational_flow(sphere, wind, sphere.grid());
  add_depth(sphere, depth, state);
  return state;
}

State balanced_state(const Sphere& sphere, const Map& vorticity) {
  const Spectrum spectrum = project(sphere, vorticity, sphere.truncation());
  State state(sphere);
  // No wind has a mean vorticity, so mode 0 stays 0.
  for (int k = 1; k < sphere.modes(); ++k) state.spectrum().set(k, State::vorticity, spectrum[k]);
  return with_balanced_height(sphere, state);
}

State balanced_state(const Sphere& sphere, const Map& east_wind, const Map& north_wind) {
  return with_balanced_height(sphere, rotational_flow(sphere, east_wind, north_wind));
}

void perturb_depth(const Sphere& sphere, State& state, std::uint64_t seed, double amplitude) {
  if (amplitude == 0) return;
  ensign::Random random(seed, "h");
  Map change = sphere.grid();
  const std::vector<Point> points = grid_points(sphere, state);
  for (std::size_t cell = 0; cell < points.size(); ++cell) {
    change.values[cell] = points[cell].depth * amplitude * random.symmetric();
  }
  add_depth(sphere, change, state);
}

}  // namespace swm
