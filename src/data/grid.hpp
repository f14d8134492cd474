#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace ensign {

enum class GridKind {
  rectilinear,   // rows of one length: regular or Gaussian, global or regional
  reduced,       // rows of different lengths
  curvilinear,   // two dimensions, each cell with its own latitude and longitude
  unstructured,  // a list of cells
  none           // no horizontal dimension: one value
};

/// What is known of the points of a grid whose cells are weather stations.
struct Stations {
  std::vector<std::string> ids;    // empty where the file names none
  std::vector<double> elevations;  // in metres; NaN where unknown
};

/// Where the values of a field lie. Cells are numbered row by row, with rows and columns in the
/// file's own order. Angles are in degrees.
struct Grid {
  GridKind kind = GridKind::none;
  std::size_t cells = 1;

  std::vector<double> row_latitudes;      // rectilinear and reduced
  std::vector<double> column_longitudes;  // rectilinear
  std::vector<std::size_t> row_lengths;   // reduced and curvilinear
  /// One per cell, on every other kind than rectilinear. Empty where the file gives no positions.
  std::vector<double> cell_latitudes;
  std::vector<double> cell_longitudes;

  /// One per cell, in proportion to its area. A column that repeats another has weight 0.
  std::vector<double> weights{1.0};
  /// For reports: "areaCell", "latitude bounds", "coordinates". Empty when the weights are equal for
  /// want of anything better.
  std::string weight_source;

  std::optional<Stations> stations;

  [[nodiscard]] bool has_positions() const;
  [[nodiscard]] double latitude(std::size_t cell) const;
  [[nodiscard]] double longitude(std::size_t cell) const;
};

/// A grid whose cell edges lie midway between its rows and columns, as in WeatherBench 2.
Grid rectilinear_grid(std::vector<double> latitudes, std::vector<double> longitudes);

/// Rows of `row_lengths` cells each, with one longitude per cell. Each row shares out its band's area.
Grid reduced_grid(std::vector<double> row_latitudes, std::vector<std::size_t> row_lengths,
                  std::vector<double> cell_longitudes);

/// The area of each row's band on the unit sphere per radian of longitude. Edges lie midway between rows.
/// The outer ones are the poles where the rows reach that far, and else half a step beyond the last row.
std::vector<double> latitude_bands(const std::vector<double>& latitudes);
/// The width of each column in degrees, with edges midway; 0 for one that repeats an earlier one.
std::vector<double> longitude_widths(const std::vector<double>& longitudes);

/// Whether both are the same stations in the same order, or neither is stations.
bool same_stations(const Grid& a, const Grid& b);

/// For people: "regular 144 x 73", "unstructured, 40962 cells".
std::string describe(const Grid& grid);

}  // namespace ensign
