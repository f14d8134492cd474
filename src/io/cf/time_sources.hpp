#pragma once

#include <array>
#include <compare>

#include "io/cf/catalogue.hpp"

namespace ensign {

/// The arrays that say when a variable's fields are. Any may be null.
struct TimeSources {
  Names dimensions;
  const RawArray* valid = nullptr;
  const RawArray* start = nullptr;
  const RawArray* lead = nullptr;
  const RawArray* start_hour = nullptr;  // grib_to_netcdf splits a start into its date and this
  const RawArray* months = nullptr;      // lead times in calendar months or years
  bool is_climatology = false;           // then the dimensions' names say what they count
  std::vector<const RawArray*> labels;   // of a climatology: scalars in place of such dimensions

  [[nodiscard]] std::array<const RawArray*, 5> arrays() const {
    return {valid, start, lead, start_hour, months};
  }
  friend auto operator<=>(const TimeSources&, const TimeSources&) = default;  // NOLINT(modernize-use-nullptr)
};

class TimeFinder {
 public:
  explicit TimeFinder(const Catalogue& catalogue);

  /// `dimensions` are those of the array that are not horizontal.
  [[nodiscard]] TimeSources sources_for(const RawArray& array, const Names& dimensions,
                                        bool with_months) const;

 private:
  const Catalogue& catalogue_;
  std::vector<const RawArray*> candidates_;
};

/// What a dimension of a climatology counts: "dayofyear", "hour", "month" or "season". Else empty.
std::string climatology_unit(const std::string& dimension);

}  // namespace ensign
