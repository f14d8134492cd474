#pragma once

#include <numbers>
#include <optional>
#include <vector>

#include "core/random.hpp"
#include "elementary.hpp"
#include "fourier.hpp"
#include "legendre.hpp"
#include "numbers.hpp"
#include "sphere.hpp"

namespace swm {

/// Several fields on the Gaussian grid, by Sphere's meridians.
template <class Real>
struct Grids {
  Real* data;
  int fields;
  int places;

  SWM_KERNEL Real& operator()(int field, int meridian, int place) const {
    return data[(meridian * fields + field) * places + place];
  }
};

/// The spherical harmonic transform of several fields at once, in one direction. A northern row and its
/// southern mirror share a Fourier transform, as its real and imaginary parts.
template <class Device, class Precision>
class Transform {
 public:
  using Real = typename Precision::Real;

  Transform(const Sphere& sphere, int fields, Direction direction, const Rounding& rounding = {})
      : Transform(sphere, fields, direction, rounding, plan_legendre(sphere, fields, direction)) {}

  // The transform's input and output. `run` spoils the one, and makes earlier views stale.
  ComplexRows<Real> spectrum() { return complex_rows(spectrum_.data(), fields_); }
  Grids<Real> grids() { return {fourier_.values().data, fields_, places_}; }

  void run() {
    if (direction_ == Direction::to_grid) {
      legendre(spectrum_, waves_);
      spread_waves();
      fourier_.transform();
    } else {
      fourier_.transform();
      gather_waves();
      legendre(waves_, spectrum_);
    }
  }

  // The steps are public only because nvcc asks that of a function that holds a kernel.
  template <class Value>
  using Array = typename Device::template Array<Value>;

  void legendre(Array<Real>& from, Array<Real>& to) {
    Real* operand = from.data();
    const Real scale = draw_scale();
    if (Precision::bf16_operands) {
      Device::for_each(1, static_cast<int>(from.size()), [=] SWM_KERNEL(int, int at) {
        operand[at] = as_operand<Precision>(operand[at] * scale);
      });
    }
    Device::template multiply<Precision>(batch_, most_columns_, operand, table_.data(), to.data());
    if (dither_) {
      // Tensor cores need operands that are exact in BF16, so the scales come off the sums.
      Real* result = to.data();
      const Real both_scales = scale * table_scale_;
      Device::for_each(1, static_cast<int>(to.size()),
                       [=] SWM_KERNEL(int, int at) { result[at] /= both_scales; });
    }
  }

  void spread_waves() {
    const auto waves = complex_rows(waves_.data(), fields_ * places_);
    const auto circle = fourier_.values();
    const int length = columns_;
    const int resolved = wavenumbers_;
    Device::for_each(resolved, fields_ * places_, [=] SWM_KERNEL(int m, int at) {
      const auto north = waves.get(2 * m, at) + waves.get(2 * m + 1, at);
      const auto south = waves.get(2 * m, at) - waves.get(2 * m + 1, at);
      circle.set(m, at, north + south.times_i());
      circle.set(m == 0 ? 0 : length - m, at, north.conjugate() + south.conjugate().times_i());
    });
    Device::for_each(length + 1 - 2 * resolved, fields_ * places_,
                     [=] SWM_KERNEL(int beyond, int at) { circle.set(resolved + beyond, at, {}); });
  }

  void gather_waves() {
    const auto waves = complex_rows(waves_.data(), fields_ * places_);
    const auto circle = fourier_.values();
    const int length = columns_;
    Device::for_each(wavenumbers_, fields_ * places_, [=] SWM_KERNEL(int m, int at) {
      const auto mirrored = circle.get(m == 0 ? 0 : length - m, at).conjugate();
      const auto north = circle.get(m, at) + mirrored;
      const auto south = (mirrored - circle.get(m, at)).times_i();
      waves.set(2 * m, at, north + south);
      waves.set(2 * m + 1, at, north - south);
    });
  }

 private:
  Transform(const Sphere& sphere, int fields, Direction direction, const Rounding& rounding,
            const LegendrePlan& plan)
      : direction_(direction),
        fields_(fields),
        places_(sphere.hemisphere_rows()),
        columns_(sphere.columns()),
        wavenumbers_(sphere.truncation() + 1),
        most_columns_(plan.most_columns),
        dither_(dither_stream(rounding, direction)),
        table_scale_(draw_scale()),
        batch_(rounding.fma ? reversed(plan.batch) : plan.batch),
        table_(as_operands(plan.table, table_scale_)),
        spectrum_(2 * fields * sphere.modes()),
        waves_(4 * wavenumbers_ * fields * places_),
        fourier_(columns_, fields * places_, direction == Direction::to_grid ? 1 : -1, rounding.fma) {}

  static std::optional<ensign::Random> dither_stream(const Rounding& rounding, Direction direction) {
    if (!rounding.dither_seed) return std::nullopt;
    return ensign::Random(*rounding.dither_seed,
                          direction == Direction::to_grid ? "dither to grid" : "dither to spectrum");
  }

  /// 1 without dither, and else 2^u with u uniform in [0, 1), which makes a value as likely to round up as
  /// down. It is drawn on the host, so that every device gets the same.
  Real draw_scale() {
    if (!dither_) return 1;
    return static_cast<Real>(exponential(std::numbers::ln2 * (dither_->symmetric() + 1) / 2));
  }

  static std::vector<Product> reversed(std::vector<Product> batch) {
    for (Product& product : batch) product.reverse_terms();
    return batch;
  }

  static std::vector<Real> as_operands(const std::vector<double>& table, Real scale) {
    std::vector<Real> operands(table.begin(), table.end());
    for (Real& operand : operands) operand = as_operand<Precision>(operand * scale);
    return operands;
  }

  Direction direction_;
  int fields_;
  int places_;
  int columns_;
  int wavenumbers_;
  int most_columns_;
  std::optional<ensign::Random> dither_;
  Real table_scale_;  // drawn from dither_, so declared after it
  Array<Product> batch_;
  Array<Real> table_;
  Array<Real> spectrum_;
  Array<Real> waves_;
  Fourier<Device, Real> fourier_;
};

}  // namespace swm
