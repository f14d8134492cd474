#pragma once

#include <algorithm>
#include <vector>

#include "compute/instruction_set.hpp"
#include "product.hpp"

namespace swm {

/// A device gives the model arrays, a parallel loop and a batched matrix product. cuda.cu has the other.
/// The width of this CPU's vectors changes no bit, since no loop sums across them.
class Cpu {
 public:
  template <class Value>
  using Array = std::vector<Value>;

  template <class Value>
  static std::vector<Value> download(const Array<Value>& array) {
    return array;
  }

  /// Calls `kernel(row, column)` for each pair, in any order.
  template <class Kernel>
  static void for_each(int rows, int columns, const Kernel& kernel) {
    ensign::vectorised([=] {
      const Kernel local = kernel;  // which no store can alias
      for (int row = 0; row < rows; ++row) {
#pragma omp simd
        for (int column = 0; column < columns; ++column) local(row, column);
      }
    });
  }

  /// BF16 operands arrive rounded, and their products are exact in FP32, as on tensor cores.
  template <class Precision, class Real>
  static void multiply(const Array<Product>& batch, int /*most_columns*/, const Real* operand,
                       const Real* table, Real* result) {
    ensign::vectorised([&] {
      for (const Product& product : batch) {
        for (int column = 0; column < product.columns; column += tile_width) {
          for (int row = 0; row < product.rows; row += 2)
            multiply_tile(product, row, column, operand, table, result);
        }
      }
    });
  }

 private:
  static constexpr int tile_width = Product::table_padding;

  template <class Real>
  static void multiply_tile(const Product& product, int row, int column, const Real* operand,
                            const Real* table, Real* result) {
    operand += product.operand.start + row * product.operand.row_step;
    table += product.table.start + column;
    Real upper[tile_width] = {};
    Real lower[tile_width] = {};
    for (int term = 0; term < product.depth; ++term) {
      const Real* factors = operand + term * product.operand.column_step;
      const Real* entries = table + term * product.table.row_step;
#pragma omp simd
      for (int lane = 0; lane < tile_width; ++lane) {
        upper[lane] += factors[0] * entries[lane];
        lower[lane] += factors[product.operand.row_step] * entries[lane];
      }
    }
    result += product.result.start + row * product.result.row_step + column * product.result.column_step;
    for (int lane = 0; lane < std::min(tile_width, product.columns - column); ++lane) {
      result[lane * product.result.column_step] = upper[lane];
      result[lane * product.result.column_step + product.result.row_step] = lower[lane];
    }
  }
};

}  // namespace swm
