#include "core/matrix.hpp"

#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("a matrix grows by rows of one length, and gives any rows or columns") {
  using Values = std::vector<double>;
  Matrix matrix;
  matrix.append_row(Values{1, 2, 3});
  matrix.append_row(Values{4, 5, 6});
  CHECK(matrix.column(1) == Values{2, 5});
  CHECK(matrix.select_rows(std::vector<std::size_t>{1, 1, 0}).column(2) == Values{6, 6, 3});
  const Matrix columns = matrix.select_columns(std::vector<std::size_t>{2, 0});
  CHECK(Values(columns.data(), columns.data() + 4) == Values{3, 1, 6, 4});
  CHECK(matrix.select_rows({}).columns() == 3);
  CHECK_THROWS_AS(matrix.append_row(Values{7}), std::logic_error);
}
