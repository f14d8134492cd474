#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "core/on_both.hpp"
#include "data/dataset.hpp"
#include "ensign/field_view.hpp"

// Reading a field where it lies, on the CPU or the GPU.

namespace ensign {

/// The bits of an IEEE half-precision number.
struct Half {
  std::uint16_t bits;
  explicit operator double() const;
};
struct Bfloat16 {
  std::uint16_t bits;
};

template <class To, class From>
ENSIGN_ON_BOTH inline To with_bits_of(From value) {
  To same;
  std::memcpy(&same, &value, sizeof same);
  return same;
}

ENSIGN_ON_BOTH inline double widened(double value) {
  return value;
}
ENSIGN_ON_BOTH inline double widened(float value) {
  return value;
}
ENSIGN_ON_BOTH inline double widened(Bfloat16 value) {
  return with_bits_of<float>(std::uint32_t{value.bits} << 16U);
}
ENSIGN_ON_BOTH inline double widened(Half value) {
#ifdef __CUDA_ARCH__
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
  return wide;
#else
  // In a float's places, with the exponent rebased by a product, which gets subnormals right too.
  const std::uint32_t size = (value.bits & 0x7fffU) << 13U;
  const std::uint32_t special = size >= (0x7c00U << 13U) ? 0x7f800000U : 0;
  return with_bits_of<float>(((value.bits & 0x8000U) << 16U) | size | special) * 0x1p112F;
#endif
}
inline Half::operator double() const {
  return widened(*this);
}

/// Calls `use` with the field's data as a pointer to its own type.
template <class Use>
void with_elements(const FieldView& field, const Use& use) {
  switch (field.type) {
    case FieldView::Type::f64: return use(static_cast<const double*>(field.data));
    case FieldView::Type::f32: return use(static_cast<const float*>(field.data));
    case FieldView::Type::f16: return use(static_cast<const Half*>(field.data));
    case FieldView::Type::bf16: return use(static_cast<const Bfloat16*>(field.data));
  }
}

/// In elements from the field's first. A stride that has wrapped round counts backwards.
ENSIGN_ON_BOTH inline std::ptrdiff_t offset_in(const FieldView& field, std::uint32_t cell,
                                               std::size_t level = 0) {
  const auto block = static_cast<std::uint32_t>(field.block);
  const std::size_t across = block == 0
                                 ? cell * field.cell_stride
                                 : cell / block * field.block_stride + cell % block * field.cell_stride;
  return static_cast<std::ptrdiff_t>(across + level * field.level_stride);
}

/// BF16 counts as float16, the shortest type that files have.
Storage storage_of(FieldView::Type type);

/// One value for each cell. For a field on a GPU, this waits for its stream.
void read_level(const FieldView& field, std::size_t level, std::span<double> values);
void read_gpu_level(const FieldView& field, std::size_t level, std::span<double> values);

/// Multiplies each value by 1 + amplitude u, with u in [-1, 1) as `ensign perturb` draws it for that cell and
/// level. `index` has each cell's place among `total_cells`, or is negative to leave it alone. It is empty
/// where the field has all cells in order.
void perturb_field(const FieldView& field, const std::string& variable, std::uint64_t seed, double amplitude,
                   std::span<const std::int64_t> index, std::size_t total_cells);

}  // namespace ensign
