#include "data/common_grid.hpp"

#include "core/error.hpp"
#include "data/cell_edges.hpp"
#include "data/regrid.hpp"

namespace ensign {
namespace {

constexpr double most_regular_cells = 1e8;

struct Resolution {
  double latitude = 0;  // degrees between rows
  double longitude = 0;
  double area = 0;  // of the whole grid
  [[nodiscard]] double cell() const { return latitude * longitude; }
};

Resolution resolution_of(const Grid& grid) {
  if (!has_rows(grid)) {
    const double area = covered_area(grid);
    const auto cells = std::ranges::count_if(grid.weights, [](double weight) { return weight > 0; });
    const double side = std::sqrt(area * 180 / std::numbers::pi / static_cast<double>(cells));
    return {side, side, area};
  }
  const CellEdges edges(grid);
  const auto& longest = *std::ranges::max_element(edges.layouts, {}, &std::vector<Strip>::size);
  double width = 0;
  for (const Strip& column : longest) width += column.high - column.low;
  const double height = edges.rows.back().centre - edges.rows.front().centre;
  return {edges.rows.size() > 1 ? height / static_cast<double>(edges.rows.size() - 1) : 180,
          width / static_cast<double>(longest.size()), edges.area()};
}

// With a row at each pole and a column at Greenwich, as WeatherBench 2's; cut to a regional `domain`.
std::shared_ptr<const Grid> regular_grid(double rows, const Grid& domain, bool regional) {
  const double step = 180 / rows;
  const Extent extent = regional ? extent_of(domain) : Extent{};
  const double first_row = std::max(0.0, std::floor((extent.south + 90) / step) - 1);
  const double last_row = std::min(rows, std::ceil((extent.north + 90) / step) + 1);
  const bool goes_round = extent.east - extent.west > 360 - 6 * step;
  const double first_column = goes_round ? 0 : std::floor(extent.west / step) - 1;
  const double last_column = goes_round ? 2 * rows - 1 : std::ceil(extent.east / step) + 1;
  if ((last_row - first_row) * (last_column - first_column) > most_regular_cells) {
    reject("--regrid", fmt::format("a grid of {:g} degrees has over 100 million cells", step),
           "Give a larger spacing, such as 1.5");
  }
  const auto steps = [step](double first, double last, double origin) {
    std::vector<double> angles(static_cast<std::size_t>(last - first) + 1);
    for (std::size_t at = 0; at < angles.size(); ++at) angles[at] = origin + (first + double(at)) * step;
    return angles;
  };
  return std::make_shared<Grid>(
      rectilinear_grid(steps(first_row, last_row, -90), steps(first_column, last_column, 0)));
}

}  // namespace

std::shared_ptr<const Grid> common_grid(const std::vector<std::shared_ptr<const Grid>>& grids,
                                        std::optional<double> spacing) {
  const auto is_first = [&](const auto& grid) { return same_cells(*grid, *grids.front()); };
  if (!spacing && std::ranges::all_of(grids, is_first)) {
    const auto weighted = std::ranges::find_if(
        grids, [](const auto& grid) { return !grid->weight_source.empty() && grid->has_positions(); });
    return weighted != grids.end() ? *weighted : grids.front();
  }
  std::vector<Resolution> resolutions;
  std::size_t coarsest = 0;
  std::size_t smallest = 0;
  for (std::size_t at = 0; at < grids.size(); ++at) {
    const Resolution own = resolutions.emplace_back(resolution_of(*grids[at]));
    if (own.cell() > 1.001 * resolutions[coarsest].cell()) coarsest = at;
    if (own.area < resolutions[smallest].area) smallest = at;
  }
  if (!spacing && has_rows(*grids[coarsest])) return grids[coarsest];

  const double rows = std::max(2.0, std::round(180 / spacing.value_or(resolutions[coarsest].latitude)));
  if (spacing && !(*spacing > 0 && std::abs(180 / *spacing - rows) < 0.01)) {
    reject("--regrid", fmt::format("{:g} degrees do not divide 180", *spacing),
           "Give a spacing such as 0.25, 1, 1.5 or 2.5");
  }
  return regular_grid(rows, *grids[smallest], resolutions[smallest].area < 0.99 * sphere_area);
}

}  // namespace ensign
