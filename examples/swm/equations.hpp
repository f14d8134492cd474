#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "elementary.hpp"
#include "model.hpp"
#include "modes.hpp"
#include "transform.hpp"

namespace swm {

/// The shallow-water equations on the sphere, for every device and precision. With wind v, absolute vorticity
/// q = vorticity + f, and the geopotential p as a departure from gH:
///
///   d vorticity / dt  = -div(q v)                         - damping vorticity
///   d divergence / dt = curl(q v) - laplacian(p + v.v/2)  - damping divergence
///   d p / dt          = -div(p v) - gH divergence         - damping p
///
/// Derivatives are taken in the spectrum and products on the grid. Time steps are classical Runge-Kutta.
template <class Device, class Precision>
class ShallowWater final : public Model {
 public:
  using Real = typename Precision::Real;
  template <class Value>
  using Array = typename Device::template Array<Value>;

  /// The fields that go to the grid. The winds are multiplied by the cosine of latitude.
  enum Flow { east_wind, north_wind, spin, height, flow_fields };
  /// Those that come back. The fluxes are divided by it.
  enum Flux { east_spin, north_spin, east_mass, north_mass, kinetic_energy, flux_fields };

  ShallowWater(const Sphere& sphere, const Physics& physics, const Rounding& rounding)
      : sphere_(sphere),
        leak_(static_cast<Real>(physics.leak)),
        modes_(list_modes<Real>(sphere)),
        damping_(damping_rates(sphere, physics)),
        coriolis_(
            by_point(sphere, [&](double latitude, int) { return 2 * physics.rotation * sine(latitude); })),
        inverse_cos2_(by_point(sphere, [](double latitude, int) { return 1 / square(cosine(latitude)); })),
        stray_wind_(by_point(sphere,
                             [&](double latitude, int cell) {
                               return physics.stray_wind.empty()
                                          ? 0
                                          : physics.stray_wind[cell] * cosine(latitude);
                             })),
        flow_(sphere, flow_fields, Direction::to_grid, rounding),
        flux_(sphere, flux_fields, Direction::to_spectrum, rounding),
        rate_(state_size()),
        rate_sum_(state_size()),
        trial_(state_size()) {}

  State tendency(const State& state) override {
    find_rate(upload(state));
    return download(rate_);
  }

  void advance(State& state, long steps, double step_seconds) override {
    Array<Real> now = upload(state);
    for (long step = 0; step < steps; ++step) {
      for (int stage = 0; stage < 4; ++stage) {
        find_rate(stage == 0 ? now : trial_);
        runge_kutta_stage(stage, static_cast<Real>(step_seconds), now.data());
      }
    }
    state = download(now);
  }

  // The steps are public only because nvcc asks that of a function that holds a kernel.
  void find_rate(const Array<Real>& values) {
    const auto state = complex_rows(values.data(), State::fields);
    find_flow(state);
    flow_.run();
    find_fluxes();
    flux_.run();
    sum_terms(state);
  }

  void find_flow(ComplexRows<const Real> state) {
    const Mode<Real>* modes = modes_.data();
    const auto flow = flow_.spectrum();
    Device::for_each(sphere_.modes(), 1, [=] SWM_KERNEL(int k, int) {
      flow.set(k, east_wind, modes[k].east_wind(state, State::vorticity, State::divergence));
      flow.set(k, north_wind, modes[k].north_wind(state, State::vorticity, State::divergence));
      flow.set(k, spin, state.get(k, State::vorticity));
      flow.set(k, height, state.get(k, State::geopotential));
    });
  }

  void find_fluxes() {
    const Grids<Real> flow = flow_.grids();
    const Grids<Real> flux = flux_.grids();
    const Real* coriolis = coriolis_.data();
    const Real* inverse_cos2 = inverse_cos2_.data();
    const Real* stray_wind = stray_wind_.data();
    Device::for_each(sphere_.meridians(), flow.places, [=] SWM_KERNEL(int i, int j) {
      const int point = i * flow.places + j;
      const Real u = flow(east_wind, i, j);
      const Real v = flow(north_wind, i, j);
      const Real q = flow(spin, i, j) + coriolis[point];
      const Real p = flow(height, i, j);
      const Real metric = inverse_cos2[point];
      flux(east_spin, i, j) = q * u * metric;
      flux(north_spin, i, j) = q * v * metric;
      flux(east_mass, i, j) = p * u * metric;
      flux(north_mass, i, j) = (p * v + mean_geopotential * stray_wind[point]) * metric;
      flux(kinetic_energy, i, j) = (u * u + v * v) / 2 * metric;
    });
  }

  void sum_terms(ComplexRows<const Real> state) {
    const Mode<Real>* modes = modes_.data();
    const Real* damping = damping_.data();
    const Real loss = leak_ * mean_geopotential;
    const auto flux = flux_.spectrum();
    const auto rate = complex_rows(rate_.data(), State::fields);
    Device::for_each(sphere_.modes(), 1, [=] SWM_KERNEL(int k, int) {
      const Mode<Real>& mode = modes[k];
      const auto set_rate = [&](State::Field field, Complex<Real> dynamics) {
        rate.set(k, field, dynamics * mode.kept - state.get(k, field) * damping[k]);
      };
      const auto energy = state.get(k, State::geopotential) + flux.get(k, kinetic_energy);
      const auto outflow =
          mode.divergence(flux, east_mass, north_mass) + state.get(k, State::divergence) * mean_geopotential;
      set_rate(State::vorticity, -mode.divergence(flux, east_spin, north_spin));
      set_rate(State::divergence, mode.curl(flux, east_spin, north_spin) - energy * mode.laplacian);
      set_rate(State::geopotential, -outflow - Complex<Real>{k == 0 ? loss : 0, 0});
    });
  }

  void runge_kutta_stage(int stage, Real dt, Real* now) {
    const Real* rate = rate_.data();
    Real* rate_sum = rate_sum_.data();
    Real* trial = trial_.data();
    if (stage == 3) {
      Device::for_each(1, state_size(),
                       [=] SWM_KERNEL(int, int at) { now[at] += dt * (rate_sum[at] + rate[at]) / 6; });
      return;
    }
    const Real reach = stage == 2 ? dt : dt / 2;
    Device::for_each(1, state_size(), [=] SWM_KERNEL(int, int at) {
      rate_sum[at] = stage == 0 ? rate[at] : rate_sum[at] + 2 * rate[at];
      trial[at] = now[at] + reach * rate[at];
    });
  }

 private:
  static constexpr Real mean_geopotential = static_cast<Real>(gravity * mean_depth);

  static double square(double value) { return value * value; }

  /// Fourth-order diffusion, less its effect on degree 1, so that solid rotation goes on for ever.
  static std::vector<Real> damping_rates(const Sphere& sphere, const Physics& physics) {
    const auto strength = [](int n) { return std::max(0.0, square(n * (n + 1)) - 4); };
    std::vector<Real> rates;
    for (int m = 0; m <= sphere.truncation(); ++m) {
      for (int n = m; n <= sphere.truncation() + 1; ++n) {
        const double share = strength(n + physics.damping_offset) / strength(sphere.truncation());
        rates.push_back(static_cast<Real>(physics.diffusion * share));
      }
    }
    return rates;
  }

  /// Tabulates `value(latitude, cell)` by meridian and place.
  template <class Function>
  static std::vector<Real> by_point(const Sphere& sphere, Function value) {
    std::vector<Real> values;
    for (int meridian = 0; meridian < sphere.meridians(); ++meridian) {
      for (int place = 0; place < sphere.hemisphere_rows(); ++place) {
        const int row = sphere.row(meridian, place);
        const int cell = row * sphere.columns() + meridian % sphere.columns();
        values.push_back(static_cast<Real>(value(sphere.grid().latitudes[row], cell)));
      }
    }
    return values;
  }

  [[nodiscard]] int state_size() const { return 2 * State::fields * sphere_.modes(); }

  static Array<Real> upload(const State& state) {
    return Array<Real>(std::vector<Real>(state.values.begin(), state.values.end()));
  }

  [[nodiscard]] State download(const Array<Real>& array) const {
    State state(sphere_);
    const std::vector<Real> values = Device::download(array);
    std::copy(values.begin(), values.end(), state.values.begin());
    return state;
  }

  Sphere sphere_;
  Real leak_;
  Array<Mode<Real>> modes_;
  Array<Real> damping_;
  Array<Real> coriolis_;
  Array<Real> inverse_cos2_;
  Array<Real> stray_wind_;
  Transform<Device, Precision> flow_;
  Transform<Device, Precision> flux_;
  Array<Real> rate_;
  Array<Real> rate_sum_;
  Array<Real> trial_;
};

template <class Device>
std::unique_ptr<Model> make_model(const Sphere& sphere, const Physics& physics, Arithmetic arithmetic,
                                  const Rounding& rounding) {
  if (arithmetic == Arithmetic::fp64)
    return std::make_unique<ShallowWater<Device, Fp64>>(sphere, physics, rounding);
  if (arithmetic == Arithmetic::fp32)
    return std::make_unique<ShallowWater<Device, Fp32>>(sphere, physics, rounding);
  return std::make_unique<ShallowWater<Device, Bf16>>(sphere, physics, rounding);
}

}  // namespace swm
