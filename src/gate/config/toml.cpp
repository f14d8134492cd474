#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "gate/config/setting.hpp"
#include "run/placeholders.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

void convert_scalar(const toml::node& node, Setting& setting) {
  using Kind = Setting::Kind;
  std::ostringstream text;
  if (const auto* string = node.as_string()) {
    setting.kind = Kind::text;
    text << string->get();
  } else if (const auto* integer = node.as_integer()) {
    setting.kind = Kind::integer;
    setting.number = static_cast<double>(integer->get());
    text << integer->get();
  } else if (const auto* real = node.as_floating_point()) {
    setting.kind = Kind::real;
    setting.number = real->get();
    text << (std::isfinite(setting.number) ? format_real(setting.number) : std::to_string(setting.number));
  } else if (const auto* boolean = node.as_boolean()) {
    setting.kind = Kind::boolean;
    text << std::boolalpha << boolean->get();
  } else {
    setting.kind = Kind::date;
    if (const auto* date = node.as_date()) text << date->get();
    if (const auto* time = node.as_time()) text << time->get();
    if (const auto* both = node.as_date_time()) text << both->get();
  }
  setting.text = text.str();
}

/// `setting` comes with its file and names.
Setting convert(const toml::node& node, Setting setting) {
  setting.line = setting.path.empty() ? 0 : node.source().begin.line;
  if (const auto* array = node.as_array()) {
    const Setting blank = setting;
    setting.kind = Setting::Kind::list;
    for (const toml::node& item : *array) setting.items.push_back(convert(item, blank));
  } else if (const auto* table = node.as_table()) {
    setting.kind = Setting::Kind::table;
    std::vector<const toml::key*> keys;
    for (const auto& entry : *table) keys.push_back(&entry.first);
    std::sort(keys.begin(), keys.end(), [](const auto* left, const auto* right) {
      return left->source().begin < right->source().begin;
    });
    for (const toml::key* key : keys) {
      setting.items.push_back(convert(*table->get(key->str()), setting[std::string(key->str())]));
    }
  } else {
    convert_scalar(node, setting);
  }
  return setting;
}

std::string syntax_remedy(const std::string& line) {
  if (line.find("“") != std::string::npos || line.find("‘") != std::string::npos) {
    return "Use straight quotes in: " + line;
  }
  return fmt::format("Mend the line, with text in quotes and backslashes in single quotes: {}", line);
}

}  // namespace

Setting read_toml(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  if (text.find('\0') != std::string::npos || text.starts_with("\x89HDF")) {
    reject(file.string(), "it is not a text file",
           "Name a config, such as the ensign.toml that `ensign init` writes");
  }
  // The parser recurses once for each part of a dotted key.
  std::size_t dots = 0;
  for (const char letter : text) {
    dots = letter == '\n' || letter == ',' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > 500)
      reject(file.string(), "a key or text in it has over 500 dots",
             "Shorten it, or break the text into lines");
  }
  try {
    return convert(toml::parse(text), Setting{.file = file});
  } catch (const toml::parse_error& error) {
    const std::vector<std::string> lines = split(text, '\n');
    const std::size_t line = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size());
    const bool encoding = matches("*utf-8*", lowercase(error.description()));
    reject(fmt::format("{}:{}", file.string(), line),
           fmt::format("this is not valid TOML ({})", error.description()),
           encoding ? "Save the file as UTF-8"
                    : syntax_remedy(std::string(trimmed(lines[line - 1]).substr(0, 200))));
  }
}

}  // namespace ensign
