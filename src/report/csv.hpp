#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ensign {

/// One field of a CSV row.
struct CsvField {
  /// Quoted where needed. Text that a spreadsheet would run as a formula gets a leading apostrophe.
  CsvField(std::string_view words);
  CsvField(const std::string& words) : CsvField(std::string_view(words)) {}
  CsvField(const char* words) : CsvField(std::string_view(words)) {}
  /// With the digits that read back as the same double. NaN and no value are left empty.
  CsvField(std::optional<double> number);
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  CsvField(Number number) : CsvField(std::optional(static_cast<double>(number))) {}

  std::string text;
};

/// A line of CSV with its line break.
std::string csv_row(const std::vector<CsvField>& fields);

}  // namespace ensign
