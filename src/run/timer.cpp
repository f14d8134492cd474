#include "run/timer.hpp"

#include <algorithm>
#include <fstream>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/time.hpp"

namespace ensign {

namespace {

constexpr std::size_t longest_timer_line = 2000;  // std::regex recurses once a character

const std::string number_pattern = R"((?:\d+(?:[,:]\d+)*(?:\.\d+)?|\.\d+)(?:\.?[eEdD][+-]?\d+)?)";
const std::string unit_pattern = R"( ?(days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z]))";

/// The seconds in a time such as 12.5, 1:23:45 or 1h 02m 3s.
std::optional<double> seconds_of(const std::string& time) {
  static const std::regex part("(" + number_pattern + ")(?:" + unit_pattern + ")?", std::regex::icase);
  double seconds = 0;
  for (std::sregex_iterator found(time.begin(), time.end(), part), end; found != end; ++found) {
    const std::optional<double> value = parse_run_time(found->str(1));
    if (!value) return {};
    const std::string unit = lowercase(found->str(2).substr(0, 1));
    seconds += *value * (unit == "d" ? 86400 : unit == "h" ? 3600 : unit == "m" ? 60 : 1);
  }
  return seconds;
}

/// The whole time of which the group is a part. Text that the pattern spells out before the group is a label.
std::string whole_time(const std::string& line, const std::smatch& match, const std::string& pattern) {
  static const std::regex time("(?:" + number_pattern +
                                   R"( ?(?:days?|d|hours?|hrs?|h|minutes?|mins?|m)(?![a-z]) ?)*)" +
                                   number_pattern + "(?:" + unit_pattern + ")?",
                               std::regex::icase);
  const auto begin = match[1].first;
  const bool follows_label = begin != line.begin() &&
                             std::string_view(":,. ").find(begin[-1]) != std::string_view::npos &&
                             pattern.find(std::string{begin[-1], '('}) != std::string::npos;
  for (std::sregex_iterator found(follows_label ? begin : line.begin(), line.end(), time), end; found != end;
       ++found) {
    if ((*found)[0].second <= begin || (*found)[0].first >= match[1].second) continue;
    // So is a comma that the pattern spells out after it.
    const bool ends_at_comma =
        match[1].second != line.end() && *match[1].second == ',' && pattern.find("),") != std::string::npos;
    return {(*found)[0].first, ends_at_comma ? match[1].second : (*found)[0].second};
  }
  return {};
}

}  // namespace

std::string timer_pattern_fault(const std::string& pattern) {
  try {
    return std::regex(pattern).mark_count() == 1 ? "" : "it needs exactly one group in parentheses";
  } catch (const std::regex_error&) {
    return "it is not a regular expression";
  }
}

std::optional<double> read_timer(const std::filesystem::path& log, const std::string& pattern) {
  const std::regex expression(pattern);
  std::ifstream stream(log, std::ios::binary);
  std::string time;
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    line.erase(0, line.size() - std::min(line.size(), longest_timer_line));
    std::smatch found;
    if (!std::regex_search(line, found, expression)) continue;
    time = found.str(1).starts_with('-') ? "" : whole_time(line, found, pattern);
  }
  const std::optional<double> seconds = time.empty() ? std::nullopt : seconds_of(time);
  if (!time.empty() && !seconds) {
    reject(
        log.string(),
        fmt::format("the timer's '{}' may have a comma for decimals, for thousands or between numbers", time),
        "Have the model print its time with a decimal point, and with a blank after any comma");
  }
  return seconds;
}

}  // namespace ensign
