#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "data/regions.hpp"
#include "data/regrid.hpp"
#include "ensign/scoring_setup.hpp"
#include "scoring/gross_errors.hpp"
#include "scoring/matching.hpp"
#include "scoring/regional_means.hpp"

namespace ensign {

/// A field that takes part in a score, and as what: "truth", "forecast" or "climatology".
struct GridUser {
  const NamedField* field;
  std::string role;
};

/// The files that regions take their masks from, by path.
using RegionMasks = std::map<std::string, Dataset>;

/// The grid on which a field is scored, with its regions and the way onto it from each input's grid.
class ScoringGrid {
 public:
  /// The truth comes first among `users`. Where it is stations, they are the grid.
  ScoringGrid(const std::vector<GridUser>& users, const std::vector<Region>& regions,
              const RegionMasks& masks, const ScoringSetup& setup, std::vector<std::string>& notes);

  [[nodiscard]] const Grid& grid() const { return *grid_; }
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] const Regridder& from(const Grid& source) const;
  [[nodiscard]] const Regridder& from_truth() const;
  /// Those asked for, less the optional ones that cannot be scored.
  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  [[nodiscard]] const RegionalMeans& means() const { return *means_; }
  /// How much of the forecast's part of a region lies within the truth's domain.
  [[nodiscard]] double domain_share(std::size_t region) const { return domain_shares_[region]; }
  /// Null unless the grid is stations.
  [[nodiscard]] const StationNeighbours* neighbours() const { return neighbours_.get(); }

 private:
  RegionalMeans::Weights regrid(const std::vector<GridUser>& users, const ScoringSetup& setup,
                                std::vector<std::string>& notes);
  RegionalMeans::Weights sample(const std::vector<GridUser>& users, const ScoringSetup& setup,
                                std::vector<std::string>& notes);
  void measure_domain(const Grid& forecast, const std::vector<double>& areas);
  RegionalMeans::Weights area_weights(const std::vector<GridUser>& users, Convention convention);
  void add_regions(const std::vector<Region>& regions, const RegionalMeans::Weights& areas,
                   const std::vector<GridUser>& users, const RegionMasks& masks);

  std::shared_ptr<const Grid> grid_;
  std::string description_;
  std::vector<std::pair<const Grid*, Regridder>> regridders_;  // the truth's first
  std::vector<std::pair<const Grid*, Regridder>> samplers_;    // in their place, at stations
  std::vector<Region> regions_;
  std::unique_ptr<RegionalMeans> means_;
  std::vector<double> domain_shares_;
  std::unique_ptr<StationNeighbours> neighbours_;
};

}  // namespace ensign
