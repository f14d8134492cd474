#include "features/fingerprint.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "core/random.hpp"

namespace ensign {
namespace {

/// A change of every value by about d changes this by about d.
template <class Transform>
double projection(const std::vector<double>& values, const Transform& transform) {
  Random factors(1, "grid fingerprint");
  double sum = 0;
  for (const double value : values) {
    const double term = factors.symmetric() * transform(value);
    if (std::isfinite(term)) sum += term;
  }
  return values.empty() ? 0 : sum / std::sqrt(static_cast<double>(values.size()));
}

/// Continuous round the globe, so that rounding at the date line changes nothing.
auto degrees_from(double meridian) {
  return [meridian](double longitude) {
    const double offset = longitude - meridian;
    return std::abs(offset - 360 * std::nearbyint(offset / 360));
  };
}

bool has_positions(const GridFingerprint& grid) {
  return grid.projections[0] != 0 || grid.projections[1] != 0 || grid.projections[2] != 0;
}

}  // namespace

GridFingerprint fingerprint(const Grid& grid) {
  const bool rectilinear = grid.kind == GridKind::rectilinear;
  const auto& latitudes = rectilinear ? grid.row_latitudes : grid.cell_latitudes;
  const auto& longitudes = rectilinear ? grid.column_longitudes : grid.cell_longitudes;
  const double mean_weight =
      std::accumulate(grid.weights.begin(), grid.weights.end(), 0.0) / static_cast<double>(grid.cells);
  return {.description = describe(grid),
          .weight_source = grid.weight_source,
          .cells = grid.cells,
          .rows = rectilinear ? latitudes.size() : 0,
          .projections = {projection(latitudes, [](double latitude) { return latitude; }),
                          projection(longitudes, degrees_from(0)), projection(longitudes, degrees_from(90)),
                          projection(grid.weights, [&](double weight) { return weight / mean_weight; })}};
}

std::string grid_difference(const GridFingerprint& grid, const GridFingerprint& expected) {
  if (grid.cells != expected.cells || grid.rows != expected.rows) {
    return fmt::format("is {}, not {}", grid.description, expected.description);
  }
  if (has_positions(grid) != has_positions(expected)) {
    return has_positions(grid) ? "has latitudes and longitudes, where the other was read without (--grid)"
                               : "has no latitudes and longitudes, where the other has them (--grid)";
  }
  const auto differs = [&](std::size_t part, double tolerance) {
    return std::abs(grid.projections.at(part) - expected.projections.at(part)) > tolerance;
  };
  constexpr double float_rounding_degrees = 1e-4;
  if (differs(0, float_rounding_degrees)) return "has other latitudes, or has them in another order";
  if (differs(1, float_rounding_degrees) || differs(2, float_rounding_degrees)) {
    return "has other longitudes, or has them in another order";
  }
  return differs(3, 1e-3) ? "has other cell areas" : "";
}

}  // namespace ensign
