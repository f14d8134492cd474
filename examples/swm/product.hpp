#pragma once

namespace swm {

/// One small matrix product of a batch: result = operand x table, each a part of a larger array.
struct Product {
  /// A table's rows are padded with zeros to a multiple of this.
  static constexpr int table_padding = 8;

  struct Matrix {
    int start = 0;
    int row_step = 0;
    int column_step = 1;
  };
  int rows = 0;  // an even number
  int columns = 0;
  int depth = 0;
  Matrix operand;  // rows x depth
  Matrix table;    // depth x columns, with a column step of 1
  Matrix result;   // rows x columns

  /// Makes each sum run from its last term to its first.
  void reverse_terms() {
    operand.start += (depth - 1) * operand.column_step;
    operand.column_step = -operand.column_step;
    table.start += (depth - 1) * table.row_step;
    table.row_step = -table.row_step;
  }
};

}  // namespace swm
