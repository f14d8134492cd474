#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "data/dataset.hpp"
#include "io/raw/raw_file.hpp"

namespace ensign {

/// From stored values to real ones: byte order, missing values, the valid range and packing
/// (CF sections 2.5.1 and 8.1).
class Unpacking {
 public:
  explicit Unpacking(const RawArray& array);

  [[nodiscard]] Unpacking without_valid_range() const;

  [[nodiscard]] Storage storage() const;
  [[nodiscard]] double quantum() const;

  void unpack(const std::byte* stored, std::span<double> values) const;
  /// Whether the real values are floats, which `unpack_in_place` then gives.
  [[nodiscard]] bool keeps_floats() const;
  void unpack_in_place(std::span<float> values) const;

 private:
  void set_valid_range(const Attributes& attributes);
  [[nodiscard]] double as_stored(double value) const;

  Element type_;
  bool big_endian_;
  double scale_;
  double offset_;
  std::vector<double> missing_;  // these and the range are before unpacking
  double least_ = -HUGE_VAL;
  double most_ = HUGE_VAL;
};

/// A coordinate's real values in the order of the named dimensions. Any other is held at its start.
std::vector<double> values_along(const RawArray& array, const std::vector<std::string>& dimensions);
std::vector<double> values_of(const RawArray& array);

}  // namespace ensign
