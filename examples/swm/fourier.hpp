#pragma once

#include <numbers>
#include <utility>
#include <vector>

#include "elementary.hpp"
#include "numbers.hpp"

namespace swm {

/// Complex fast Fourier transforms down the columns of an array (Stockham's, with radices 4, 3 and 2).
template <class Device, class Real>
class Fourier {
 public:
  /// `sign` is that of the exponent. The transform is not scaled. `fused` multiplies by the roots of
  /// unity with fused multiply-adds.
  Fourier(int length, int width, int sign, bool fused)
      : length_(length),
        width_(width),
        fused_(fused),
        sign_(static_cast<Real>(sign)),
        roots_(roots_of_unity(length, sign)),
        values_(2 * length * width),
        scratch_(2 * length * width) {}

  /// All real parts come first, and then all imaginary parts. `transform` moves them.
  ComplexRows<Real> values() { return {values_.data(), width_, length_ * width_}; }

  void transform() {
    if (fused_) {
      all_passes<true>();
    } else {
      all_passes<false>();
    }
  }

  /// `done` is the product of the earlier passes' radices. Public only because nvcc asks that of a function
  /// that holds a kernel.
  template <int radix, bool fused>
  void pass(int done) {
    const int groups = length_ / done / radix;
    const ComplexRows<Real> in{values_.data(), done * width_, length_ * width_};
    const ComplexRows<Real> out{scratch_.data(), done * width_, length_ * width_};
    const Complex<Real>* roots = roots_.data();
    const Real sign = sign_;
    Device::for_each(groups, done * width_, [=] SWM_KERNEL(int group, int column) {
      Complex<Real> terms[radix];
      for (int k = 0; k < radix; ++k) terms[k] = in.get(group + k * groups, column);
      butterfly(terms, sign);
      out.set(radix * group, column, terms[0]);
      for (int k = 1; k < radix; ++k) {
        const Complex<Real> root = roots[k * group * done];
        out.set(radix * group + k, column, fused ? terms[k].fused_times(root) : terms[k] * root);
      }
    });
    std::swap(values_, scratch_);
  }

 private:
  template <bool fused>
  void all_passes() {
    int done = 1;
    for (; length_ / done % 4 == 0; done *= 4) pass<4, fused>(done);
    for (; length_ / done % 2 == 0; done *= 2) pass<2, fused>(done);
    for (; length_ / done % 3 == 0; done *= 3) pass<3, fused>(done);
  }

  static std::vector<Complex<Real>> roots_of_unity(int length, int sign) {
    std::vector<Complex<Real>> roots;
    for (int k = 0; k < length; ++k) {
      const long double angle = 2 * std::numbers::pi_v<long double> * sign * k / length;
      roots.push_back({static_cast<Real>(cosine(angle)), static_cast<Real>(sine(angle))});
    }
    return roots;
  }

  SWM_KERNEL static void butterfly(Complex<Real> (&x)[2], Real /*sign*/) {
    const auto difference = x[0] - x[1];
    x[0] = x[0] + x[1];
    x[1] = difference;
  }

  SWM_KERNEL static void butterfly(Complex<Real> (&x)[3], Real sign) {
    const auto sum = x[1] + x[2];
    const auto along = x[0] - sum * Real{0.5};
    const auto across = (x[1] - x[2]).times_i() * (sign * static_cast<Real>(std::numbers::sqrt3 / 2));
    x[0] = x[0] + sum;
    x[1] = along + across;
    x[2] = along - across;
  }

  SWM_KERNEL static void butterfly(Complex<Real> (&x)[4], Real sign) {
    const auto even = x[0] + x[2];
    const auto odd = x[1] + x[3];
    const auto along = x[0] - x[2];
    const auto across = (x[1] - x[3]).times_i() * sign;
    x[0] = even + odd;
    x[1] = along + across;
    x[2] = even - odd;
    x[3] = along - across;
  }

  int length_;
  int width_;
  bool fused_;
  Real sign_;
  typename Device::template Array<Complex<Real>> roots_;
  typename Device::template Array<Real> values_;
  typename Device::template Array<Real> scratch_;
};

}  // namespace swm
