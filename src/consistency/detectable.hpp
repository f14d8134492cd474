#pragma once

#include <cstddef>

// The shift of one normal feature, in sigma, whose squared sum over the runs passes `critical` nine times in
// ten.
namespace ensign {

/// For sums of the pool's unit columns.
double shift_passing_by_values(double critical, std::size_t members, std::size_t runs);
/// For sums of its normal scores. Infinite where even the top ranks fall short.
double shift_passing_by_ranks(double critical, std::size_t members, std::size_t runs);

}  // namespace ensign
