#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "core/time.hpp"

namespace ensign {

/// A value in a config, with its place. Each `as_` rejects a value of another type, naming its line.
struct Setting {
  enum class Kind { absent, text, integer, real, boolean, date, list, table };

  Kind kind = Kind::absent;
  std::string file;

  std::size_t line = 0;
  std::string name;  // its own key
  std::string path;  // builds.gpu.command
  std::string text;  // as written, for any kind but a list or table
  double number = 0;
  std::vector<Setting> items;       // of a list or a table, in the file's order
  std::filesystem::path directory;  // absolute: relative paths start here

  explicit operator bool() const { return kind != Kind::absent; }
  /// A table's entry. One that is absent has the table's line.
  Setting operator[](const std::string& key) const;
  /// Rejects a table with other keys than these, which are separated by blanks.
  void allow_keys(const std::string& keys) const;
  /// Rejects an absent value; `example` is what could stand after the equals sign.
  [[nodiscard]] Setting required(const std::string& example) const;

  [[nodiscard]] std::string where() const;
  /// "FILE:LINE: PATH FAULT. REMEDY."
  [[noreturn]] void refuse(const std::string& fault, const std::string& remedy) const;

  [[nodiscard]] std::string as_text() const;
  /// Text, or a number or date as it is written.
  [[nodiscard]] std::string as_word() const;
  [[nodiscard]] std::string as_choice(const std::vector<std::string>& choices) const;
  [[nodiscard]] bool as_boolean() const;
  [[nodiscard]] double as_number() const;
  [[nodiscard]] double as_positive() const;
  [[nodiscard]] std::size_t as_count(std::size_t least = 1, std::size_t most = 1'000'000) const;
  [[nodiscard]] DateTime as_date() const;
  /// Absolute; a relative one starts at the config's directory. A URL stays as it is.
  [[nodiscard]] std::filesystem::path as_path() const;
  /// A list's items, a single value as a list of one, or nothing.
  [[nodiscard]] std::vector<Setting> as_list() const;
  [[nodiscard]] std::vector<std::string> as_texts() const;
  /// A table's entries, or nothing.
  [[nodiscard]] std::vector<Setting> as_table() const;
};

Setting read_toml(const std::filesystem::path& file);

/// The absolute directory that a config's relative paths start at.
std::filesystem::path directory_of(const std::filesystem::path& file);

}  // namespace ensign
