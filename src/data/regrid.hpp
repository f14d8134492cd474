#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/grid.hpp"

namespace ensign {

/// Whether two grids have the same cells in the same order.
bool same_cells(const Grid& a, const Grid& b);

/// Takes fields from one grid to another. A target cell gets the area-weighted mean of the values that
/// overlap it, so a missing value neither spreads nor counts as zero; with no value it is NaN.
class Regridder {
 public:
  enum class Method {
    none,          // the same grid
    reorder,       // the same cells, or some of them, in another order
    conservative,  // by the exact overlap of boxes
    footprint,     // each cell of a mesh is taken for a square of its area round its centre
    sample         // values at points; one is missing if any cell that it draws on is
  };

  struct Link {
    std::uint32_t source;
    std::uint32_t target;
    double weight;
  };

  /// Samples at `points` points. The weights of a point's links add up to 1, and one with none is outside.
  Regridder(std::vector<Link> links, std::size_t points);
  /// Unless the grids are the same, `target` is rectilinear or reduced and `source` has positions.
  Regridder(const Grid& source, const Grid& target);

  [[nodiscard]] Method method() const { return method_; }
  /// The target cells that the source's domain does not fill.
  [[nodiscard]] const std::vector<std::size_t>& outside() const { return outside_; }

  /// For float and double, and for any method but `none`.
  template <class T>
  void apply(std::span<const T> source, std::span<double> target) const;

 private:
  /// A source row that overlaps a target row. Rectilinear grids need one list of links for all.
  struct Band {
    std::size_t source;
    std::size_t target;
    double weight;
    std::size_t links;
  };

  void link_rows(const Grid& source, const Grid& target);
  void link_mesh(const Grid& source, const Grid& target);
  void find_outside(const Grid& target, double least_share);

  Method method_ = Method::none;
  std::vector<Band> bands_;
  std::vector<std::vector<Link>> links_;
  std::vector<std::size_t> outside_;
};

}  // namespace ensign
