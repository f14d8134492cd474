#include "data/cell_areas.hpp"

#include <cmath>
#include <numbers>

namespace ensign {
namespace {

struct Direction {
  double x = 0;
  double y = 0;
  double z = 0;

  static Direction of(double latitude, double longitude) {
    const double north = latitude * std::numbers::pi / 180;
    const double east = longitude * std::numbers::pi / 180;
    return {std::cos(north) * std::cos(east), std::cos(north) * std::sin(east), std::sin(north)};
  }
  Direction operator-(const Direction& other) const { return {x - other.x, y - other.y, z - other.z}; }
  [[nodiscard]] double dot(const Direction& other) const { return x * other.x + y * other.y + z * other.z; }
  [[nodiscard]] Direction cross(const Direction& other) const {
    return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
  }
};

// Van Oosterom and Strackee's formula. The differences keep small triangles accurate.
double signed_triangle_area(const Direction& a, const Direction& b, const Direction& c) {
  return 2 * std::atan2(a.dot((b - a).cross(c - a)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
}

}  // namespace

std::vector<double> polygon_areas(const std::vector<double>& latitudes, const std::vector<double>& longitudes,
                                  std::size_t corners) {
  std::vector<double> areas(latitudes.size() / corners);
  std::vector<Direction> polygon;
  for (std::size_t cell = 0; cell < areas.size(); ++cell) {
    polygon.clear();
    for (std::size_t at = cell * corners; at < (cell + 1) * corners; ++at) {
      if (std::isfinite(latitudes[at] + longitudes[at]))
        polygon.push_back(Direction::of(latitudes[at], longitudes[at]));
    }
    double area = 0;
    for (std::size_t at = 2; at < polygon.size(); ++at)
      area += signed_triangle_area(polygon[0], polygon[at - 1], polygon[at]);
    areas[cell] = std::abs(area);
  }
  return areas;
}

std::vector<double> areas_from_centres(const std::vector<double>& latitudes,
                                       const std::vector<double>& longitudes, std::size_t columns) {
  std::vector<Direction> centres(latitudes.size());
  for (std::size_t cell = 0; cell < centres.size(); ++cell)
    centres[cell] = Direction::of(latitudes[cell], longitudes[cell]);
  std::vector<double> areas(centres.size());
  for (std::size_t cell = 0; cell < centres.size(); ++cell) {
    // Centred differences, and one-sided ones at an edge or beside a cell with no position.
    double steps = 1;
    const auto across = [&](std::size_t stride, bool has_before, bool has_after) {
      has_before = has_before && std::isfinite(centres[cell - stride].x);
      has_after = has_after && std::isfinite(centres[cell + stride].x);
      if (has_before && has_after) steps *= 2;
      return centres[has_after ? cell + stride : cell] - centres[has_before ? cell - stride : cell];
    };
    const Direction along_row = across(1, cell % columns > 0, cell % columns + 1 < columns);
    const Direction normal =
        along_row.cross(across(columns, cell >= columns, cell + columns < centres.size()));
    areas[cell] = std::sqrt(normal.dot(normal)) / steps;
  }
  return areas;
}

}  // namespace ensign
