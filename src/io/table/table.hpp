// Tables of text, as spreadsheets and scripts save them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace ensign {

struct TableRow {
  std::vector<std::string> fields;  // without their quotation marks and blanks
  std::size_t line = 0;
  char separator = ',';
  bool is_header = false;

  /// "FILE:LINE"
  [[nodiscard]] std::string place_in(const std::filesystem::path& file) const;
};

using IsHeader = std::function<bool(const std::vector<std::string>& names)>;

/// Gives each row to `take`, for as long as that returns true, and holds only a few in memory.
/// The header is the first line near the top whose fields `is_header` accepts, between commas, semicolons,
/// tabs, bars or blanks. Titles above it, its repeats, empty rows and remarks after # are passed over.
/// With no header the rows begin at the top.
void read_table(const std::filesystem::path& file, const IsHeader& is_header,
                const std::function<bool(const TableRow&)>& take);

}  // namespace ensign
