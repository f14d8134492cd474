#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "stats/permutations.hpp"

// Each function gives one number per subset, from the rows of `table` that the subset picks.
namespace ensign {

/// The largest squared column sum.
std::vector<double> largest_squared_sums(const Matrix& table, const Subsets& subsets);
/// The total of the squared column sums.
std::vector<double> total_squared_sums(const Matrix& table, const Subsets& subsets);
/// The largest of the columns' sums of squares about the subset's own mean.
std::vector<double> largest_scatters(const Matrix& table, const Subsets& subsets);
/// Their total.
std::vector<double> total_scatters(const Matrix& table, const Subsets& subsets);

}  // namespace ensign
