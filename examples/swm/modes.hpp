#pragma once

#include <vector>

#include "numbers.hpp"
#include "sphere.hpp"

// Derivatives on the sphere, one spherical harmonic at a time. A spectrum has a row per mode and a column
// per field.
namespace swm {

template <class Real>
struct Mode {
  int index;
  int lower;       // the mode of degree n - 1, or this one with a weight of 0 where there is none
  int upper;       // likewise, n + 1
  Real kept;       // 1 within the truncation, 0 beyond
  Real laplacian;  // -n (n + 1) / radius^2
  Real zonal;      // m / radius
  Real flux_lower;
  Real flux_upper;
  Real wind_zonal;
  Real wind_lower;
  Real wind_upper;

  /// Of a vector whose components, divided by the cosine of latitude, are the columns `east` and `north`.
  template <class Spectrum>
  [[nodiscard]] SWM_KERNEL Complex<Real> divergence(Spectrum vector, int east, int north) const {
    return vector.get(index, east).times_i() * zonal + flux_slope(vector, north);
  }
  template <class Spectrum>
  [[nodiscard]] SWM_KERNEL Complex<Real> curl(Spectrum vector, int east, int north) const {
    return vector.get(index, north).times_i() * zonal - flux_slope(vector, east);
  }

  /// The wind times the cosine of latitude, from the columns that hold its vorticity and its divergence.
  template <class Spectrum>
  [[nodiscard]] SWM_KERNEL Complex<Real> east_wind(Spectrum flow, int vorticity, int spread) const {
    return flow.get(index, spread).times_i() * wind_zonal - potential_slope(flow, vorticity);
  }
  template <class Spectrum>
  [[nodiscard]] SWM_KERNEL Complex<Real> north_wind(Spectrum flow, int vorticity, int spread) const {
    return flow.get(index, vorticity).times_i() * wind_zonal + potential_slope(flow, spread);
  }

 private:
  template <class Spectrum>
  [[nodiscard]] SWM_KERNEL Complex<Real> flux_slope(Spectrum spectrum, int field) const {
    return spectrum.get(lower, field) * flux_lower + spectrum.get(upper, field) * flux_upper;
  }
  /// The northward derivative of the field's inverse Laplacian, times the cosine of latitude.
  template <class Spectrum>
  [[nodiscard]] SWM_KERNEL Complex<Real> potential_slope(Spectrum spectrum, int field) const {
    return spectrum.get(lower, field) * wind_lower + spectrum.get(upper, field) * wind_upper;
  }
};

template <class Real>
std::vector<Mode<Real>> list_modes(const Sphere& sphere) {
  const auto inverse_laplacian = [](int n) {
    return n > 0 ? -earth_radius * earth_radius / (n * (n + 1)) : 0;
  };
  const auto per_metre = [](double value) { return static_cast<Real>(value / earth_radius); };
  std::vector<Mode<Real>> modes;
  for (int m = 0; m <= sphere.truncation(); ++m) {
    for (int n = m; n <= sphere.truncation() + 1; ++n) {
      const int index = sphere.mode(m, n);
      const bool kept = n <= sphere.truncation();
      const double below = coupling(m, n);
      const double above = kept ? coupling(m, n + 1) : 0;
      modes.push_back({.index = index,
                       .lower = n > m ? index - 1 : index,
                       .upper = kept ? index + 1 : index,
                       .kept = static_cast<Real>(kept),
                       .laplacian = per_metre(-n * (n + 1) / earth_radius),
                       .zonal = per_metre(m),
                       .flux_lower = per_metre(-(n + 1) * below),
                       .flux_upper = per_metre(n * above),
                       .wind_zonal = per_metre(m * inverse_laplacian(n)),
                       .wind_lower = per_metre(-(n - 1) * below * inverse_laplacian(n - 1)),
                       .wind_upper = per_metre((n + 2) * above * inverse_laplacian(n + 1))});
    }
  }
  return modes;
}

}  // namespace swm
