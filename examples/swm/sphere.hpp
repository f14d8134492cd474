#pragma once

#include <vector>

namespace swm {

inline constexpr double earth_radius = 6.37122e6;   // m
inline constexpr double earth_rotation = 7.292e-5;  // s-1
inline constexpr double gravity = 9.80616;          // m s-2
inline constexpr double mean_depth = 3000;          // m

/// A field on a global latitude-longitude grid, row by row. Angles are in radians.
struct Map {
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  std::vector<double> weights;  // by row, summing to 1
  std::vector<double> values;
};

/// A triangular truncation, and the Gaussian grid on which its quadratic terms have no aliasing.
///
/// Spherical harmonics ("modes") are numbered by zonal wavenumber m and then by degree n. Degrees run to
/// one beyond the truncation, as the winds need.
class Sphere {
 public:
  explicit Sphere(int truncation);

  [[nodiscard]] int truncation() const { return truncation_; }
  [[nodiscard]] int mode(int m, int n) const { return m * (2 * truncation_ + 5 - m) / 2 + n - m; }
  [[nodiscard]] int modes() const { return mode(truncation_ + 1, truncation_ + 1); }
  /// By mode, the associated Legendre functions, scaled so that each harmonic has a mean square of 1.
  [[nodiscard]] std::vector<double> legendre(double latitude) const;

  /// Zeros on the Gaussian grid, whose rows run from north to south.
  [[nodiscard]] const Map& grid() const { return grid_; }
  [[nodiscard]] int columns() const { return static_cast<int>(grid_.longitudes.size()); }
  [[nodiscard]] int rows() const { return static_cast<int>(grid_.latitudes.size()); }
  [[nodiscard]] int hemisphere_rows() const { return rows() / 2; }

  /// The transforms hold grids as meridians from a pole to the equator: the northern, then the southern.
  [[nodiscard]] int meridians() const { return 2 * columns(); }
  /// The row of the grid at a place along a meridian.
  [[nodiscard]] int row(int meridian, int place) const {
    return meridian < columns() ? place : rows() - 1 - place;
  }

 private:
  int truncation_;
  Map grid_;
  std::vector<double> couplings_;  // by mode
};

/// The coefficient in sin(latitude) P(m, n) = coupling(m, n + 1) P(m, n + 1) + coupling(m, n) P(m, n - 1).
double coupling(int m, int n);

}  // namespace swm
