// Places on the globe: which lie near a point, and where.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "data/grid.hpp"

namespace ensign {

/// In kilometres.
struct EastNorth {
  double east = 0;
  double north = 0;
};

/// A flat map round one point, true near it, and at the poles too.
class TangentPlane {
 public:
  TangentPlane(double latitude, double longitude);

  [[nodiscard]] EastNorth place_of(double latitude, double longitude) const;

 private:
  std::array<double, 3> east_;
  std::array<double, 3> north_;
};

/// In a straight line, which is the way along the surface to 1% up to 3000 km.
double kilometres_between(const Grid& a, std::size_t cell_of_a, const Grid& b, std::size_t cell_of_b);

/// Finds the cells of a grid that lie nearest to a point. Those without a position are never found.
class NearestCells {
 public:
  explicit NearestCells(const Grid& grid);

  struct Neighbour {
    std::size_t cell = 0;
    double kilometres = 0;
  };

  /// The nearest first. Empty for a point without a position.
  [[nodiscard]] std::vector<Neighbour> around(double latitude, double longitude, std::size_t count) const;

 private:
  struct Tree;
  std::shared_ptr<const Tree> tree_;
};

}  // namespace ensign
