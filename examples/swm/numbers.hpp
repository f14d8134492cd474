#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>

// Marks code that runs on either device.
#ifdef __CUDACC__
#define SWM_KERNEL __host__ __device__
#else
#define SWM_KERNEL
#endif

namespace swm {

struct Fp64 {
  using Real = double;
  static constexpr bool bf16_operands = false;
};

struct Fp32 {
  using Real = float;
  static constexpr bool bf16_operands = false;
};

/// FP32, but for the operands of the Legendre transforms.
struct Bf16 {
  using Real = float;
  static constexpr bool bf16_operands = true;
};

/// Switches that change the transforms' rounding errors and nothing else.
struct Rounding {
  /// For BF16: the seed of the random factors by which values are scaled while they are in BF16.
  std::optional<std::uint64_t> dither_seed;
  /// Fuses multiplies with adds in the Fourier transforms, and reverses the Legendre transforms' sums.
  /// Fusing those would change nothing, as BF16 products are exact in FP32.
  bool fma = false;
};

/// To the nearest value with 8 significant bits; ties go to the even one.
SWM_KERNEL inline float round_to_bf16(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits + 0x7fffU + ((bits >> 16U) & 1U)) & 0xffff0000U;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

/// A value as a Legendre transform sees it.
template <class Precision>
SWM_KERNEL typename Precision::Real as_operand(typename Precision::Real value) {
  if constexpr (Precision::bf16_operands) value = round_to_bf16(value);
  return value;
}

/// std::complex is not available in CUDA kernels.
template <class Real>
struct Complex {
  Real re = 0;
  Real im = 0;

  SWM_KERNEL Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
  SWM_KERNEL Complex operator-(Complex other) const { return {re - other.re, im - other.im}; }
  SWM_KERNEL Complex operator-() const { return {-re, -im}; }
  SWM_KERNEL Complex operator*(Real factor) const { return {re * factor, im * factor}; }
  SWM_KERNEL Complex operator*(Complex other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  /// The product, with one rounding fewer in each part. Its bits are the same with or without FMA hardware.
  [[nodiscard]] SWM_KERNEL Complex fused_times(Complex other) const {
    return {std::fma(re, other.re, -(im * other.im)), std::fma(re, other.im, im * other.re)};
  }
  [[nodiscard]] SWM_KERNEL Complex times_i() const { return {-im, re}; }
  [[nodiscard]] SWM_KERNEL Complex conjugate() const { return {re, -im}; }
};

/// Rows of complex numbers, with the parts apart so that loops along a row vectorise.
template <class Real>
struct ComplexRows {
  Real* data;
  int row_step;
  int imaginary_offset;

  [[nodiscard]] SWM_KERNEL auto get(int row, int column) const {
    const Real* at = data + row * row_step + column;
    return Complex<decltype(+*at)>{at[0], at[imaginary_offset]};
  }
  SWM_KERNEL void set(int row, int column, Complex<Real> value) const {
    Real* at = data + row * row_step + column;
    at[0] = value.re;
    at[imaginary_offset] = value.im;
  }
};

/// A view in which each row holds `columns` real parts and then as many imaginary parts.
template <class Real>
ComplexRows<Real> complex_rows(Real* data, int columns) {
  return {data, 2 * columns, columns};
}

}  // namespace swm
