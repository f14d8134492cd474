#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/raw/raw_file.hpp"

namespace ensign {

using Names = std::vector<std::string>;

/// Whether a word is in a list such as "lat latitude nav_lat".
bool is_one_of(std::string_view word, std::string_view list);
bool contains(const Names& names, std::string_view name);

/// A file's arrays and the ways in which they refer to each other.
class Catalogue {
 public:
  explicit Catalogue(const RawFile& file);

  [[nodiscard]] const RawFile& file() const { return file_; }
  [[nodiscard]] std::size_t length(const std::string& dimension) const { return lengths_.at(dimension); }
  [[nodiscard]] Extents lengths(const Names& dimensions) const;

  /// The array that `from` means by a name: in its own group or one above. Null if there is none.
  [[nodiscard]] const RawArray* find(const RawArray& from, std::string_view name) const;
  /// The one-dimensional array named as the dimension is. Null if there is none.
  [[nodiscard]] const RawArray* coordinate(const std::string& dimension) const;
  [[nodiscard]] bool is_coordinate(const RawArray& array) const { return coordinate(array.name) == &array; }
  /// The arrays in the `coordinates` attribute of `array`, or of the file.
  [[nodiscard]] std::vector<const RawArray*> listed_by(const RawArray& array) const;
  [[nodiscard]] const RawArray* bounds_of(const RawArray& array) const;
  [[nodiscard]] bool is_bounds(const RawArray& array) const { return bounds_.contains(&array); }

  [[nodiscard]] bool is_time_dimension(const std::string& dimension) const {
    return times_.contains(dimension);
  }
  [[nodiscard]] bool has_time_dimension() const { return !times_.empty(); }
  [[nodiscard]] bool is_vertical_dimension(const std::string& dimension) const;

  /// Records that an array served to describe others: "latitude", "time".
  void mark(const RawArray* array, const char* role);
  /// Empty for an array that has not.
  [[nodiscard]] std::string role_of(const RawArray& array) const;

  void note(const std::string& text);
  [[nodiscard]] const Names& notes() const { return notes_; }

 private:
  const RawFile& file_;
  std::map<std::string, const RawArray*, std::less<>> by_name_;
  std::map<std::string, std::size_t> lengths_;
  std::set<const RawArray*> bounds_;
  std::set<std::string> times_;
  std::map<const RawArray*, std::string> roles_;
  Names notes_;
};

/// The dimensions along which an array has values: for an array of letters, all but the last.
Names value_dimensions(const RawArray& array);
/// Whether each of `some` is among `all`, and only once among `some`.
bool lies_within(const Names& some, const Names& all);

}  // namespace ensign
