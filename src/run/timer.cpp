#include "run/timer.hpp"

#include <algorithm>
#include <fstream>
#include <regex>

#include "core/text.hpp"

namespace ensign {

constexpr std::size_t longest_timer_line = 2000;  // std::regex recurses once a character

std::optional<double> parse_run_time(const std::string& text) {
  std::string number = lowercase(text);
  std::replace(number.begin(), number.end(), 'd', 'e');
  double seconds = 0;
  for (const std::string& part : split(number, ':')) {
    const std::optional<double> value = parse_number(part);
    if (!value || *value < 0) return {};
    seconds = 60 * seconds + *value;
  }
  return seconds;
}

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
  std::optional<double> seconds;
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    line.erase(0, line.size() - std::min(line.size(), longest_timer_line));
    if (std::smatch found; std::regex_search(line, found, expression)) seconds = parse_run_time(found[1]);
  }
  return seconds;
}

}  // namespace ensign
