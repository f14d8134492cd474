#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ensign {

/// Doubles, row by row. In statistics a row is a run and a column a feature.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), values_(rows * columns) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] double* data() { return values_.data(); }
  [[nodiscard]] const double* data() const { return values_.data(); }
  double& operator()(std::size_t row, std::size_t column) { return values_[row * columns_ + column]; }
  double operator()(std::size_t row, std::size_t column) const { return values_[row * columns_ + column]; }

  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return {values_.data() + index * columns_, columns_};
  }
  [[nodiscard]] std::vector<double> column(std::size_t index) const;
  [[nodiscard]] Matrix select_rows(std::span<const std::size_t> indices) const;
  [[nodiscard]] Matrix select_columns(std::span<const std::size_t> indices) const;
  /// The first row sets the number of columns.
  void append_row(std::span<const double> values);

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<double> values_;
};

}  // namespace ensign
