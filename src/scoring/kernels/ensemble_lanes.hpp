#pragma once

#include <cstddef>

#include "compute/sorting_network.hpp"
#include "scoring/kernels/ensemble_cells.hpp"

#ifdef __CUDACC__
#define ENSIGN_ON_DEVICE __device__
#define ENSIGN_EACH_LANE
#else
#define ENSIGN_ON_DEVICE
#define ENSIGN_EACH_LANE _Pragma("omp simd")
#endif

namespace ensign {

/// The members of `lanes` cells side by side. The CPU and the GPU both run this one statement of the
/// arithmetic, so they give the same bits.
template <std::size_t lanes>
struct EnsembleLanes {
  double* values;  // member m of a lane is at m * stride + lane
  std::size_t stride;
  std::size_t members;

  ENSIGN_ON_DEVICE void sort(const Comparator* network, std::size_t steps) const {
    for (std::size_t step = 0; step < steps; ++step) {
      double* low = values + network[step].low * stride;
      double* high = values + network[step].high * stride;
      ENSIGN_EACH_LANE
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double first = low[lane];
        const double second = high[lane];
        low[lane] = first < second ? first : second;
        high[lane] = first > second ? first : second;
      }
    }
  }

  /// Scores the first `count` lanes, and leaves the members sorted.
  ENSIGN_ON_DEVICE void score(const double* truth, const Comparator* network, std::size_t steps,
                              EnsembleCell* cells, std::size_t count) const {
    const auto size = static_cast<double>(members);
    double mean[lanes] = {};
    for (std::size_t member = 0; member < members; ++member) {
      ENSIGN_EACH_LANE
      for (std::size_t lane = 0; lane < lanes; ++lane) mean[lane] += values[member * stride + lane];
    }
    for (double& sum : mean) sum /= size;
    sort(network, steps);

    double squares[lanes] = {};
    double distances[lanes] = {};
    double pairs[lanes] = {};  // the sum of |x - y| over all pairs, from the order
    std::uint64_t below[lanes] = {};
    std::uint64_t equal[lanes] = {};
    for (std::size_t member = 0; member < members; ++member) {
      const double ranks_above_middle = 2 * static_cast<double>(member) + 1 - size;
      ENSIGN_EACH_LANE
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double deviation = values[member * stride + lane] - mean[lane];
        const double error = values[member * stride + lane] - truth[lane];
        squares[lane] += deviation * deviation;
        pairs[lane] += ranks_above_middle * deviation;
        distances[lane] += std::fabs(error);
        below[lane] += static_cast<std::uint64_t>(error < 0);
        equal[lane] += static_cast<std::uint64_t>(error == 0);
      }
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
      cells[lane] = {mean[lane], squares[lane] / (size - 1),
                     distances[lane] / size - pairs[lane] / (size * (size - 1)),
                     static_cast<std::uint32_t>(below[lane]), static_cast<std::uint32_t>(equal[lane])};
    }
  }
};

}  // namespace ensign
