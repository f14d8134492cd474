#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "data/grid.hpp"
#include "data/regions.hpp"
#include "scoring/kernels/ensemble_cells.hpp"
#include "scoring/kernels/error_sums.hpp"
#include "scoring/sums.hpp"

namespace ensign {

/// Weighted means over many regions in one pass. The grid is cut into zones, each lying in one set of
/// boxes, and a region's sum is that of its zones. Only a mask costs another pass.
class RegionalMeans {
 public:
  using Weights = std::shared_ptr<const std::vector<double>>;

  /// `weights` has each region's weights for all cells; regions that share them share the pointer.
  RegionalMeans(const Grid& grid, const std::vector<Region>& regions, const std::vector<Weights>& weights);

  [[nodiscard]] bool is_empty(std::size_t region) const { return !(region_weights_[region] > 0); }

  /// By region. Each is absent where one of its values is NaN or Inf anywhere on the grid.
  struct WholeMeans {
    std::optional<std::vector<ErrorMoments>> forecast;
    std::optional<std::vector<ErrorMoments>> baseline;
  };
  [[nodiscard]] WholeMeans of_whole_fields(const ComparedFields& fields) const;
  /// The forecast's, by region, over the cells where it, the truth and the climatology are not NaN.
  [[nodiscard]] std::vector<ErrorMoments> of_valid_cells(const ComparedFields& fields) const;
  /// Likewise. The forecast is the ensemble's mean.
  [[nodiscard]] std::vector<EnsembleMoments> of_ensemble(const ComparedFields& fields,
                                                         std::span<const EnsembleCell> cells,
                                                         std::size_t members) const;
  /// By region, the `count` sums to which add(cell, weight, sums) adds each cell's terms.
  std::vector<std::vector<double>> sums_of(
      std::size_t count, const std::function<void(std::size_t, double, double*)>& add) const;
  /// Whether `field` is NaN in a cell of some region where `truth` is not.
  [[nodiscard]] bool has_holes(LevelView field, LevelView truth) const;

 private:
  /// Up to 64 regions with the same weights.
  struct Layer {
    Weights weights;
    std::vector<std::size_t> regions;
    std::vector<std::uint64_t> zones;  // a bit for each of the regions that holds the zone
    std::vector<CellRun> runs;
  };

  static void cut_into_zones(Layer& layer, const Grid& grid, const std::vector<Region>& regions);
  /// Calls add(cell, weight, sums) with the `count` sums of each cell's zone. Returns the sums by region.
  template <class Add>
  std::vector<std::vector<double>> sum_cells(std::size_t count, Add add) const;

  std::vector<Layer> layers_;
  std::vector<double> region_weights_;
};

}  // namespace ensign
