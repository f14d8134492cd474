#include "report/csv.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/text.hpp"
#include "report/characters.hpp"

namespace ensign {

CsvField::CsvField(std::string_view words) : text(printable(words)) {
  if (trimmed(text).find_first_of("=+-@") == 0 && !parse_number(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\n\t") != std::string::npos) text = '"' + join(split(text, '"'), "\"\"") + '"';
}

CsvField::CsvField(std::optional<double> number) {
  if (number && !std::isnan(*number)) text = fmt::format("{}", *number);
}

std::string csv_row(const std::vector<CsvField>& fields) {
  std::string row;
  for (const CsvField& field : fields) row += (&field == fields.data() ? "" : ",") + field.text;
  return row + "\n";
}

}  // namespace ensign
