#include "run/placeholders.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

struct Placeholder {
  std::string name;
  std::optional<std::string> format;
  std::size_t length = 0;
};

/// Reads the placeholder that a text starts with.
std::optional<Placeholder> leading_placeholder(std::string_view text) {
  const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (!text.starts_with('{')) return {};
  std::size_t end = 1;
  while (end < text.size() && in_name(text[end])) ++end;
  if (end == 1 || end == text.size() || std::isdigit(static_cast<unsigned char>(text[1])) != 0) return {};
  const std::string name(text.substr(1, end - 1));
  if (text[end] == '}') return Placeholder{name, {}, end + 1};

  // Only names of ours count before a colon, so that {key:value} in a script is left alone.
  const bool ours = name == "start" || name == "seed" || name == "member" || name == "amplitude";
  const std::size_t close = text.find_first_of("{}\n", end);
  if (text[end] != ':' || !ours || close == std::string_view::npos || text[close] != '}') return {};
  const std::string format(text.substr(end + 1, close - end - 1));
  if (format.starts_with(' ')) return {};
  return Placeholder{name, format, close + 1};
}

std::string substitute(std::string_view text, const std::function<std::string(const Placeholder&)>& value) {
  std::string filled;
  while (!text.empty()) {
    std::size_t used = 1;
    const auto escaped = text.starts_with("{{") ? leading_placeholder(text.substr(1)) : std::nullopt;
    if (text.starts_with("${")) {
      used = std::min(text.find_first_of("}\n"), text.size());
      filled += text.substr(0, used);
    } else if (escaped && text.substr(1 + escaped->length).starts_with('}')) {
      used = escaped->length + 2;
      filled += text.substr(1, escaped->length);
    } else if (const auto found = leading_placeholder(text)) {
      used = found->length;
      filled += value(*found);
    } else {
      filled += text.front();
    }
    text.remove_prefix(used);
  }
  return filled;
}

std::string start_field(const DateTime& time, char code, std::string_view where) {
  const Duration into_year = elapsed(DateTime{time.year, 1, 1}, time);
  switch (code) {
    case 'Y': return fmt::format("{:04}", time.year);
    case 'y': return fmt::format("{:02}", time.year % 100);
    case 'm': return fmt::format("{:02}", time.month);
    case 'd': return fmt::format("{:02}", time.day);
    case 'j': return fmt::format("{:03}", into_year.count() / 86400 + 1);
    case 'H': return fmt::format("{:02}", time.hour);
    case 'M': return fmt::format("{:02}", time.minute);
    case 'S': return fmt::format("{:02}", time.second);
    case 'F': return fmt::format("{:04}-{:02}-{:02}", time.year, time.month, time.day);
    case 'T': return fmt::format("{:02}:{:02}:{:02}", time.hour, time.minute, time.second);
    case '%': return "%";
    default:
      reject(where, fmt::format("the format of {{start}} has the unknown code %{}", code),
             "Use %Y %y %m %d %j %H %M %S %F %T or %%");
  }
}

std::string format_start(const DateTime& time, std::string_view format, std::string_view where) {
  std::string text;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] == '%' && at + 1 < format.size()) {
      text += start_field(time, format[++at], where);
    } else {
      text += format[at];
    }
  }
  return text;
}

[[noreturn]] void reject_placeholder(const Placeholders& known, const std::string& name,
                                     std::string_view where) {
  if (name == "initial_state") {
    reject(where, "{initial_state} has no value", "Set initial_state under [reference]");
  }
  constexpr std::array of_forecasts{"start", "lead_hours", "leads", "truth"};
  if (!known.start && std::find(of_forecasts.begin(), of_forecasts.end(), name) != of_forecasts.end()) {
    reject(where, fmt::format("only forecasts have a {{{}}}", name),
           "Use it in forecast_command, forecast_output or forecast_templates");
  }
  std::vector<std::string> names;
  if (known.start) names.emplace_back("start");
  for (const auto& entry : known.values) names.push_back(entry.first);
  reject(where, fmt::format("{{{}}} is not a placeholder here", name),
         fmt::format("{}; write {{{{{}}}}} for the text itself", suggest(name, names), name));
}

}  // namespace

std::string Placeholders::fill(std::string_view text, std::string_view where) const {
  return substitute(text, [&](const Placeholder& found) {
    if (found.name == "start" && start) {
      return found.format ? format_start(*start, *found.format, where) : format_time(*start);
    }
    const auto value = values.find(found.name);
    if (value == values.end()) reject_placeholder(*this, found.name, where);
    if (found.format) {
      reject(where, fmt::format("{{{}}} takes no format", found.name),
             "Leave out the colon and what follows");
    }
    return value->second;
  });
}

std::vector<std::string> placeholders_in(std::string_view text) {
  std::vector<std::string> names;
  substitute(text, [&](const Placeholder& found) { return names.emplace_back(found.name); });
  return names;
}

std::string format_real(double value) {
  std::string text = fmt::format("{}", value);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace ensign
