#pragma once

#include <compare>
#include <memory>

#include "data/grid.hpp"
#include "io/cf/catalogue.hpp"

namespace ensign {

/// The arrays that say where a variable's cells are and how large. Any may be null.
struct GridSources {
  Names dimensions;  // in the order of the cells
  const RawArray* latitude = nullptr;
  const RawArray* longitude = nullptr;
  const RawArray* row_lengths = nullptr;  // in place of longitudes, as cdo writes a reduced grid
  const RawArray* area = nullptr;
  bool area_is_declared = false;  // by cell_measures, and not guessed from its name

  friend auto operator<=>(const GridSources&, const GridSources&) = default;  // NOLINT(modernize-use-nullptr)
};

class GridFinder {
 public:
  explicit GridFinder(const Catalogue& catalogue);

  /// By latitude and longitude; with no dimensions where the array has neither.
  [[nodiscard]] GridSources by_positions(const RawArray& array) const;
  /// For an array with no positions: those of `dimensions` that look horizontal.
  [[nodiscard]] Names by_names(const Names& dimensions) const;
  void find_area(const RawArray& array, GridSources& sources) const;

 private:
  using Arrays = std::vector<const RawArray*>;
  [[nodiscard]] Arrays ranked_for(const RawArray& array, const Arrays& positions) const;
  [[nodiscard]] Names spatial_dimensions(const RawArray& array) const;

  const Catalogue& catalogue_;
  Arrays latitudes_;
  Arrays longitudes_;
  std::multimap<std::string, const RawArray*> by_plain_name_;
};

/// Scores need true positions, so `for_scores` also mends or rejects false ones. A consistency test only
/// needs the same weights as its stored reference has.
std::shared_ptr<const Grid> read_grid(Catalogue& catalogue, const GridSources& sources, bool for_scores);

}  // namespace ensign
