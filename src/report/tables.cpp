#include "report/tables.hpp"

#include <algorithm>

namespace ensign {

Table rectangular(Table table) {
  for (const auto& row : table.rows) table.headings.resize(std::max(table.headings.size(), row.size()));
  for (auto& row : table.rows) row.resize(table.headings.size(), "");
  for (auto column = std::ssize(table.headings); column-- > 1;) {
    const auto is_blank = [&](const std::vector<Cell>& row) { return row.begin()[column].text.empty(); };
    if (!std::all_of(table.rows.begin(), table.rows.end(), is_blank)) continue;
    table.headings.erase(table.headings.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

bool is_numeric_column(const Table& table, std::size_t column) {
  bool any = false;
  for (const auto& row : table.rows) {
    const std::string& text = row[column].text;
    const std::size_t start = text.find_first_not_of("+-<>~ ");
    if (start == std::string::npos || text == "n/a" || text.substr(start) == "inf") continue;
    // A sentence may begin with a count.
    if (text[start] < '0' || text[start] > '9' || text.size() > 26) return false;
    any = true;
  }
  return any;
}

}  // namespace ensign
