#include "scoring/sphere.hpp"

#define BOOST_ALLOW_DEPRECATED_HEADERS  // which Boost.Geometry 1.74 includes itself
#include <algorithm>
#include <boost/geometry/algorithms/comparable_distance.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace ensign {
namespace {

using Vector3 = std::array<double, 3>;

constexpr double earth_radius = 6371;
constexpr double radians_per_degree = std::numbers::pi / 180;

Vector3 in_space(double latitude, double longitude) {
  const double across = earth_radius * std::cos(latitude * radians_per_degree);
  return {across * std::cos(longitude * radians_per_degree),
          across * std::sin(longitude * radians_per_degree),
          earth_radius * std::sin(latitude * radians_per_degree)};
}

double distance_in_space(const Vector3& a, const Vector3& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

}  // namespace

TangentPlane::TangentPlane(double latitude, double longitude)
    : east_(in_space(0, longitude + 90)), north_(in_space(latitude + 90, longitude)) {}

EastNorth TangentPlane::place_of(double latitude, double longitude) const {
  const Vector3 point = in_space(latitude, longitude);
  const auto along = [&](const Vector3& axis) {
    return std::inner_product(axis.begin(), axis.end(), point.begin(), 0.0) / earth_radius;
  };
  return {along(east_), along(north_)};
}

double kilometres_between(const Grid& a, std::size_t cell_of_a, const Grid& b, std::size_t cell_of_b) {
  return distance_in_space(in_space(a.latitude(cell_of_a), a.longitude(cell_of_a)),
                           in_space(b.latitude(cell_of_b), b.longitude(cell_of_b)));
}

struct NearestCells::Tree {
  using Point = boost::geometry::model::point<double, 3, boost::geometry::cs::cartesian>;
  using Entry = std::pair<Point, std::size_t>;

  explicit Tree(const std::vector<Entry>& entries) : index(entries) {}

  boost::geometry::index::rtree<Entry, boost::geometry::index::linear<16>> index;
};

NearestCells::NearestCells(const Grid& grid) {
  std::vector<Tree::Entry> entries;
  for (std::size_t cell = 0; cell < grid.cells && grid.has_positions(); ++cell) {
    const auto [x, y, z] = in_space(grid.latitude(cell), grid.longitude(cell));
    if (std::isfinite(x)) entries.emplace_back(Tree::Point(x, y, z), cell);
  }
  tree_ = std::make_shared<Tree>(entries);
}

std::vector<NearestCells::Neighbour> NearestCells::around(double latitude, double longitude,
                                                          std::size_t count) const {
  const Vector3 centre = in_space(latitude, longitude);
  if (!std::isfinite(centre[0])) return {};
  std::vector<Tree::Entry> entries;
  tree_->index.query(
      boost::geometry::index::nearest(Tree::Point(centre[0], centre[1], centre[2]), unsigned(count)),
      std::back_inserter(entries));
  std::vector<Neighbour> found;
  found.reserve(entries.size());
  for (const auto& [point, cell] : entries)
    found.push_back({cell, distance_in_space(centre, {point.get<0>(), point.get<1>(), point.get<2>()})});
  std::ranges::sort(found, {}, [](const Neighbour& own) { return std::pair(own.kilometres, own.cell); });
  return found;
}

}  // namespace ensign
