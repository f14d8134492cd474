#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "ensign/finding.hpp"
#include "features/ensemble.hpp"

// From a difference of digests to a place on the globe.

namespace ensign {

/// A difference on a raster, row by row from the north-west corner.
struct DifferenceMap {
  double west = 0;
  double east = 0;
  double south = 0;
  double north = 0;
  std::size_t columns = 0;
  std::vector<double> values;  // empty without positions
};

struct FaultPlace {
  Location location;
  std::optional<OutputTime> time;
  std::string units;
  std::optional<double> size;  // the RMS difference over the field
  std::size_t run = 0;         // that shows it best
  /// The cell of the largest difference, and that difference, where both runs' fields were at hand. Otherwise
  /// the place and the map are estimates from the digests.
  std::optional<std::size_t> cell;
  double cell_difference = 0;
  DifferenceMap map;
  bool spans_latitudes = false;  // by the evidence of other fields
  bool spans_longitudes = false;
};

/// With the variable and the time, and nothing else.
FaultPlace place_of_field(const Layout& layout, std::size_t field, std::optional<std::size_t> time);

/// Where a fault first shows. `excess` has, by slab, its size over its limit, and is above 1 somewhere.
std::size_t earliest_worst_slab(const Layout& layout, const std::vector<double>& excess);

/// `difference_of` gives the difference in a slab's digest.
FaultPlace place_in_slab(const Layout& layout, std::size_t slab,
                         const std::function<Digest(std::size_t)>& difference_of,
                         const std::vector<double>& excess);

/// The bin in which a profile is largest. Absent if over a third of the bins come near that. NaN marks a bin
/// without cells.
std::optional<std::size_t> peak_of(std::span<const double> profile, std::span<const double> places);

}  // namespace ensign
