#include "io/table/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/cf/catalogue.hpp"

namespace ensign {
namespace {

bool may_mark_thousands(std::string_view number, std::size_t mark) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  return mark > first && mark - first <= 3 && number[first] != '0' && number.size() == mark + 4;
}

/// Three parts of a date in the order in which they are written, and what follows them.
struct WrittenDate {
  std::array<int, 3> parts{};
  std::string clock;
  bool is_year_first = false;
  bool is_order_open = false;  // day and month could be either way round
};

std::optional<WrittenDate> as_written(const std::string& cell) {
  static const std::regex form(R"((\d{1,4})([-./ ])(\d{1,2}|[a-z]{3})[-./ ](\d{1,4})(?:[,t _]+(.*))?)");
  constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec";
  const std::string text = lowercase(cell);
  std::smatch found;
  if (text.size() > 60 || !std::regex_match(text, found, form)) return {};
  const bool is_named = found[3].length() == 3;
  const std::size_t name = months.find(found[3].str());
  if ((is_named && name % 4 != 0) || (found[1].length() == 4) == (found[4].length() == 4)) return {};
  const int middle = is_named ? int(name / 4 + 1) : std::stoi(found[3]);
  const bool is_year_first = found[1].length() == 4;
  return WrittenDate{{std::stoi(found[1]), middle, std::stoi(found[4])},
                     found[5],
                     is_year_first,
                     !is_year_first && !is_named && found[2] != "."};
}

std::optional<DateTime> date_with_clock(int year, int month, int day, std::string clock) {
  if (const std::size_t point = clock.find('.'); point <= 2) std::ranges::replace(clock, '.', ':');
  const std::size_t half = std::min(clock.find("am"), clock.find("pm"));
  const bool is_afternoon = half != std::string::npos && clock[half] == 'p';
  if (half != std::string::npos) clock.erase(half, 2);
  std::optional<DateTime> time =
      parse_time(fmt::format("{}-{}-{} {}", year, month, day, clock), Calendar::proleptic_gregorian);
  if (time && half != std::string::npos) time->hour = time->hour % 12 + (is_afternoon ? 12 : 0);
  return time;
}

}  // namespace

std::optional<double> TableNumbers::read(const std::string& cell, const TableRow& row) {
  // Spreadsheets in the Nordic countries write the typographer's minus.
  if (constexpr std::string_view minus = "\u2212"; cell.starts_with(minus))
    return read("-" + cell.substr(minus.size()), row);
  const std::size_t at = cell.find_first_of(".,");
  const bool has_comma = at != std::string::npos && cell[at] == ',';
  const std::optional<double> number =
      has_comma ? parse_number(std::string(cell).replace(at, 1, ".")) : parse_number(cell);
  if (!number) {
    const std::string word = lowercase(cell);
    if (is_one_of(word, "inf +inf infinity -inf -infinity")) return word[0] == '-' ? -INFINITY : INFINITY;
    const bool is_missing = word.find_first_not_of("-/") == std::string::npos ||
                            is_one_of(word, "na n/a #n/a nan -nan null none missing m");
    return is_missing ? std::optional<double>(NAN) : std::nullopt;
  }
  if (at == std::string::npos) return number;

  Mark& own = marks_.at(has_comma ? 1 : 0);
  own.is_used = true;
  if (own.doubtful.empty() && may_mark_thousands(cell, at)) own = {true, cell, row.place_in(file_)};
  for (const Mark& mark : marks_) {
    if (!marks_[0].is_used || !marks_[1].is_used || mark.doubtful.empty()) continue;
    reject(mark.place,
           fmt::format(
               "the table has both points and commas in its numbers, so '{}' may have a mark for thousands "
               "or for decimals",
               mark.doubtful),
           "Save it with one decimal mark and no marks for thousands");
  }
  return number;
}

bool TableDates::is_day_first(const std::string& cell, const TableRow& row) {
  if (!day_first_) {
    std::string last;
    search_([&](const std::string& other) {
      if (other == last) return true;
      const std::optional<WrittenDate> date = as_written(last = other);
      if (date && date->is_order_open && std::max(date->parts[0], date->parts[1]) > 12)
        day_first_ = date->parts[0] > 12;
      return !day_first_;
    });
  }
  if (day_first_) return *day_first_;
  reject(row.place_in(file_), fmt::format("the date '{}' may have its day or its month first", cell),
         "Write dates as 2019-02-17 06:00");
}

DateTime TableDates::read(const std::string& cell, const TableRow& row) {
  if (const auto known = known_.find(cell); known != known_.end()) return known->second;
  std::optional<DateTime> time;
  if (const std::optional<WrittenDate> date = as_written(cell)) {
    auto [day, month, year] = date->parts;
    if (date->is_year_first) std::swap(day, year);
    if (date->is_order_open && day != month && !is_day_first(cell, row)) std::swap(day, month);
    time = date_with_clock(year, month, day, date->clock);
  } else {
    time = parse_time(cell, Calendar::proleptic_gregorian);
  }
  // A year of two digits, or seconds since 1970, may look like a date of long ago.
  if (!time || time->year < 1780 || time->year > 2500) {
    reject(row.place_in(file_), fmt::format("'{}' cannot be read as a time", cell),
           "Write it as 2019-02-17 06:00, with a year of four digits, in UTC or with an offset like +01:00");
  }
  return known_[cell] = *time;
}

}  // namespace ensign
