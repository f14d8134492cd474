#pragma once

#include <vector>

#include "product.hpp"
#include "sphere.hpp"

namespace swm {

enum class Direction { to_grid, to_spectrum };

/// The Legendre transforms of several fields, as a batch of matrix products. Each zonal wavenumber has two:
/// one for the degrees that are symmetric about the equator, and one for the others.
///
/// On the grid's side are "waves": complex rows 2 m and 2 m + 1 hold those two parts, for each field from
/// the pole to the equator.
struct LegendrePlan {
  std::vector<Product> batch;
  int most_columns = 0;
  std::vector<double> table;
};

/// Towards the spectrum, the table includes the Gaussian weights and the scale of the Fourier transform.
LegendrePlan plan_legendre(const Sphere& sphere, int fields, Direction direction);

}  // namespace swm
