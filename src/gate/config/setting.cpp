#include "gate/config/setting.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

[[noreturn]] void refuse_type(const Setting& setting, const std::string& wanted, const std::string& remedy) {
  using Kind = Setting::Kind;
  const std::string found = setting.kind == Kind::list    ? "a list"
                            : setting.kind == Kind::table ? "a table"
                            : setting.kind == Kind::text  ? fmt::format("the text \"{}\"", setting.text)
                                                          : setting.text;
  setting.refuse(fmt::format("must be {}, not {}", wanted, found), remedy);
}

}  // namespace

Setting Setting::operator[](const std::string& key) const {
  for (const Setting& item : items) {
    if (item.name == key) return item;
  }
  return {Kind::absent, file, line, key, path.empty() ? key : path + '.' + key};
}

void Setting::allow_keys(const std::string& keys) const {
  const std::vector<std::string> valid = split(keys, ' ');
  for (const Setting& item : as_table()) {
    if (std::find(valid.begin(), valid.end(), item.name) != valid.end()) continue;
    reject(item.where(),
           path.empty() ? fmt::format("'{}' is not a known table", item.name)
                        : fmt::format("'{}' is not a known key of [{}]", item.name, path),
           suggest(item.name, valid));
  }
}

Setting Setting::required(const std::string& example) const {
  if (kind == Kind::absent) refuse("is missing", fmt::format("Add a line such as {} = {}", name, example));
  return *this;
}

std::string Setting::where() const {
  return line == 0 ? file : fmt::format("{}:{}", file, line);
}

void Setting::refuse(const std::string& fault, const std::string& remedy) const {
  reject(where(), fmt::format("{} {}", path, fault), remedy);
}

std::string Setting::as_text() const {
  if (kind != Kind::text) refuse_type(*this, "text", "Write one value, in quotes");
  if (as_word().empty()) refuse("is empty", "Give it a value, or leave it out");
  return text;
}

std::string Setting::as_word() const {
  if (kind == Kind::list || kind == Kind::table) refuse_type(*this, "text", "Write one value, in quotes");
  if (text.find('\0') != std::string::npos) refuse("holds a NUL character", "Remove it");
  return text;
}

std::string Setting::as_choice(const std::vector<std::string>& choices) const {
  if (std::find(choices.begin(), choices.end(), as_text()) == choices.end()) {
    refuse(fmt::format("cannot be \"{}\"", text), suggest(text, choices));
  }
  return text;
}

bool Setting::as_boolean() const {
  if (kind != Kind::boolean) refuse_type(*this, "true or false", "Write it without quotes");
  return text == "true";
}

double Setting::as_number() const {
  if ((kind != Kind::integer && kind != Kind::real) || !std::isfinite(number)) {
    refuse_type(*this, "a number", "Write it without quotes or a unit");
  }
  return number;
}

double Setting::as_positive() const {
  if (as_number() <= 0) refuse(fmt::format("is {}", text), "Make it greater than 0");
  return number;
}

std::size_t Setting::as_count(std::size_t least, std::size_t most) const {
  if ((kind != Kind::integer && kind != Kind::real) || number != std::floor(number)) {
    refuse_type(*this, "a whole number", "Write it without quotes or a fraction");
  }
  if (number < static_cast<double>(least) || number > static_cast<double>(most)) {
    refuse(fmt::format("is {}", text), fmt::format("Make it at least {} and at most {}", least, most));
  }
  return static_cast<std::size_t>(number);
}

DateTime Setting::as_date() const {
  const bool readable = kind == Kind::date || kind == Kind::text;
  const std::optional<DateTime> date =
      readable ? parse_time(text, Calendar::proleptic_gregorian) : std::nullopt;
  if (!date) refuse_type(*this, "a date", "Write it as 2025-12-01T00:00:00Z");
  return *date;
}

std::filesystem::path Setting::as_path() const {
  if (as_text().find("://") != std::string::npos) return text;
  const char* home = std::getenv("HOME");
  if (text.starts_with("~/") && home != nullptr) return home + text.substr(1);
  const std::filesystem::path whole = directory / text;
  // Dropping "link/.." by its spelling would name another file.
  return text.find("/..") == std::string::npos ? whole.lexically_normal() : whole;
}

std::vector<Setting> Setting::as_list() const {
  if (kind == Kind::absent || kind == Kind::list) return items;
  return {*this};
}

std::vector<std::string> Setting::as_texts() const {
  std::vector<std::string> texts;
  for (const Setting& item : as_list()) texts.push_back(item.as_text());
  return texts;
}

std::vector<Setting> Setting::as_table() const {
  if (kind != Kind::absent && kind != Kind::table) {
    refuse_type(*this, "a table", fmt::format("Write it as [{}], or as {{ key = value }}", path));
  }
  return items;
}

std::filesystem::path directory_of(const std::filesystem::path& file) {
  return std::filesystem::canonical(std::filesystem::absolute(file).parent_path());
}

}  // namespace ensign
