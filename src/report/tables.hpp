#pragma once

#include <cstddef>

#include "report/document.hpp"

namespace ensign {

/// With as many cells in each row as there are headings, and without the columns that are empty.
Table rectangular(Table table);
/// Whether a column of a rectangular table holds numbers, and so aligns to the right.
bool is_numeric_column(const Table& table, std::size_t column);

}  // namespace ensign
