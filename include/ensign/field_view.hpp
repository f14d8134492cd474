#pragma once

#include <cstddef>
namespace ensign {

/// A field in the caller's memory, which it does not own. NaN marks a masked cell.
struct FieldView {
  enum class Type { f64, f32, f16, bf16 };

  /// Of an array that holds one level after another.
  FieldView(const void* values, Type element, std::size_t cell_count, std::size_t level_count = 1)
      : data(values), type(element), cells(cell_count), levels(level_count), level_stride(cell_count) {}
  FieldView(const double* values, std::size_t cell_count, std::size_t level_count = 1)
      : FieldView(values, Type::f64, cell_count, level_count) {}
  FieldView(const float* values, std::size_t cell_count, std::size_t level_count = 1)
      : FieldView(values, Type::f32, cell_count, level_count) {}

  const void* data;
  Type type;
  std::size_t cells;
  std::size_t levels;
  /// In elements. An array that holds one column after another has the strides `levels` and 1.
  std::size_t cell_stride = 1;
  std::size_t level_stride;
  /// Unless 0, the cells come in blocks of this many, which lie `block_stride` apart: ICON's blocks, or rows
  /// with a halo between them.
  std::size_t block = 0;
  std::size_t block_stride = 0;
  bool on_gpu = false;
  void* stream = nullptr;  // the cudaStream_t on which the field is written
};

}  // namespace ensign
