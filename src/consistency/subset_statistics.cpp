#include "consistency/subset_statistics.hpp"

#include <algorithm>
#include <array>

#include "compute/instruction_set.hpp"
#include "compute/parallel.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

constexpr std::size_t panel_width = 16;
using PanelRow = std::array<double, panel_width>;

/// The table cut into panels of a few columns, each small enough to stay in cache, and padded with zeros.
std::vector<PanelRow> panels_of(const Matrix& table) {
  const std::size_t panels = (table.columns() + panel_width - 1) / panel_width;
  std::vector<PanelRow> rows(panels * table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t column = 0; column < table.columns(); ++column) {
      rows[column / panel_width * table.rows() + row][column % panel_width] = table(row, column);
    }
  }
  return rows;
}

/// Merges `measure(sum, sum of squares)` over the columns, in an order that no thread count changes.
template <class Measure, class Merge>
std::vector<double> fold_columns(const Matrix& table, const Subsets& subsets, Measure measure, Merge merge) {
  const std::vector<PanelRow> panels = panels_of(table);
  std::vector<double> results(subsets.count());
  const auto fold = [&](std::size_t first, std::size_t count) {
    std::vector<PanelRow> merged(count);
    vectorised([&] {
      for (std::size_t panel = 0; panel < panels.size(); panel += table.rows()) {
        for (std::size_t subset = 0; subset < count; ++subset) {
          PanelRow sums{};
          PanelRow squares{};
          for (const std::uint32_t row : subsets[first + subset]) {
            const PanelRow& values = panels[panel + row];
#pragma omp simd
            for (std::size_t lane = 0; lane < panel_width; ++lane) {
              sums[lane] += values[lane];
              squares[lane] += values[lane] * values[lane];
            }
          }
          PanelRow& lanes = merged[subset];
#pragma omp simd
          for (std::size_t lane = 0; lane < panel_width; ++lane) {
            lanes[lane] = merge(lanes[lane], measure(sums[lane], squares[lane]));
          }
        }
      }
    });
    for (std::size_t subset = 0; subset < count; ++subset) {
      for (const double lane : merged[subset]) results[first + subset] = merge(results[first + subset], lane);
    }
  };
  constexpr std::size_t batch = 256;
  const std::size_t batches = (subsets.count() + batch - 1) / batch;
  const auto fold_batch = [&](std::size_t index) {
    fold(index * batch, std::min(batch, subsets.count() - index * batch));
  };
  // Waking threads costs more than a small test does.
  constexpr std::size_t worth_threads = 20'000'000;
  if (subsets.count() * subsets.size() * table.columns() >= worth_threads) {
    parallel_for(batches, fold_batch);
  } else {
    for (std::size_t index = 0; index < batches; ++index) fold_batch(index);
  }
  return results;
}

constexpr auto squared_sum = [](double sum, double /*squares*/) { return sum * sum; };
constexpr auto keep_larger = [](double a, double b) { return a > b ? a : b; };
constexpr auto add_up = [](double a, double b) { return a + b; };

auto scatter_of(const Subsets& subsets) {
  return
      [share = 1 / real(subsets.size())](double sum, double squares) { return squares - sum * sum * share; };
}

}  // namespace

std::vector<double> largest_squared_sums(const Matrix& table, const Subsets& subsets) {
  return fold_columns(table, subsets, squared_sum, keep_larger);
}

std::vector<double> total_squared_sums(const Matrix& table, const Subsets& subsets) {
  return fold_columns(table, subsets, squared_sum, add_up);
}

std::vector<double> largest_scatters(const Matrix& table, const Subsets& subsets) {
  return fold_columns(table, subsets, scatter_of(subsets), keep_larger);
}

std::vector<double> total_scatters(const Matrix& table, const Subsets& subsets) {
  return fold_columns(table, subsets, scatter_of(subsets), add_up);
}

}  // namespace ensign
