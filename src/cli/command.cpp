#include "cli/command.hpp"

#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign::cli {
namespace {

template <class Integer>
Integer integer_argument(const std::string& option, const std::string& text, Integer least, Integer most) {
  std::string_view digits = trimmed(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  Integer value = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (failure != std::errc() || end != digits.data() + digits.size() || value < least || value > most) {
    reject(option, fmt::format("'{}' is not a whole number from {} to {}", text, least, most),
           "Give one in digits");
  }
  return value;
}

}  // namespace

Option& Option::required() {
  is_required = true;
  default_value.clear();
  return *this;
}

Option& Option::repeated() {
  takes = Takes::one_each_time;
  return *this;
}

Option& Option::commas() {
  takes = Takes::comma_list;
  return *this;
}

Option& Option::choices(std::vector<std::string> valid) {
  valid_values = std::move(valid);
  return *this;
}

double real_argument(const std::string& option, const std::string& text) {
  const auto value = parse_number(text);
  if (!value) reject(option, fmt::format("'{}' is not a number", text), "Write it as in 0.005 or 1e-4");
  return *value;
}

unsigned long long unsigned_argument(const std::string& option, const std::string& text,
                                     unsigned long long most) {
  return integer_argument(option, text, 0ULL, most);
}

long long signed_argument(const std::string& option, const std::string& text, long long most) {
  return integer_argument(option, text, -most, most);
}

std::string show_default(double value) {
  return fmt::format("{}", value);
}

void Command::flag(const std::string& usage, bool& target, const std::string& help, bool value) {
  Option& added = add(usage, help);
  added.takes = Option::Takes::nothing;
  added.store = [&target, value](const std::vector<std::string>& /*texts*/) { target = value; };
}

Option& Command::add(const std::string& usage, const std::string& help) {
  const std::size_t blank = usage.find(' ');
  Option& added = declared.emplace_back();
  added.names = usage.substr(0, blank);
  added.value_name = blank == std::string::npos ? "VALUE" : usage.substr(blank + 1);
  added.help = help;
  return added;
}

}  // namespace ensign::cli
