#include "features/shared_grid.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>
#include "core/text.hpp"

namespace ensign {
namespace {

/// The cells of some ranks, on their way to rank 0.
struct GatheredCells {
  std::string problem;
  std::vector<double> axes;  // a regular grid's, after the number of rows
  std::size_t total = 0;
  std::vector<std::size_t> index;
  std::vector<double> latitudes;  // these three unless the grid is regular
  std::vector<double> longitudes;
  std::vector<double> areas;

  void merge(const GatheredCells& other) {
    if (problem.empty()) problem = other.problem;
    if (problem.empty() && (axes != other.axes || total != other.total))
      problem = "its ranks describe different grids";
    const auto append = [](auto& own, const auto& more) { own.insert(own.end(), more.begin(), more.end()); };
    append(index, other.index);
    append(latitudes, other.latitudes);
    append(longitudes, other.longitudes);
    append(areas, other.areas);
  }

  void serialize(auto& archive) { archive(problem, axes, total, index, latitudes, longitudes, areas); }
};

bool all_within(const std::vector<double>& values, double low, double high) {
  return std::ranges::all_of(values, [&](double value) { return value >= low && value <= high; });
}

bool is_monotonic(const std::vector<double>& values) {
  return std::ranges::is_sorted(values, std::less_equal()) ||
         std::ranges::is_sorted(values, std::greater_equal());
}

std::string position_problem(const std::vector<double>& latitudes, const std::vector<double>& longitudes) {
  const bool is_sound = all_within(latitudes, -90.001, 90.001) && all_within(longitudes, -720, 720);
  return is_sound ? "" : "its grid has impossible latitudes or longitudes: give them in degrees";
}

GatheredCells own_cells(const GridPart& part) {
  const auto& [latitudes, longitudes, areas] = part.coordinates;
  const std::size_t described = part.is_regular ? latitudes.size() * longitudes.size() : latitudes.size();
  const std::size_t slots = part.is_whole ? described : part.index.size();
  GatheredCells own{.problem = part.problem, .total = part.is_whole ? described : part.total_cells};
  const auto refuse = [&](const std::string& problem) { return GatheredCells{.problem = problem}; };
  if (!own.problem.empty()) return own;
  if (own.total == 0) return refuse("its grid has no latitudes and longitudes");
  if (slots > std::numeric_limits<std::int32_t>::max()) return refuse("a rank has more than 2^31 cells");
  if (part.is_regular) {
    if (const auto problem = position_problem(latitudes, longitudes); !problem.empty())
      return refuse(problem);
    if (!is_monotonic(latitudes))
      return refuse(
          "the latitudes of its rows are out of order: give a regular grid's axes, or a position and an area "
          "for each cell");
    if (own.total != described)
      return refuse(fmt::format("its axes make {} cells, and not {}", described, own.total));
    own.axes = {static_cast<double>(latitudes.size())};
    for (const auto* axis : {&latitudes, &longitudes})
      own.axes.insert(own.axes.end(), axis->begin(), axis->end());
  } else if (latitudes.size() != slots || longitudes.size() != slots ||
             (!areas.empty() && areas.size() != slots)) {
    return refuse(
        "its grid's positions or areas do not fit its cells: give one latitude, one longitude and one area "
        "for each");
  }
  for (std::size_t slot = 0; slot < slots; ++slot) {
    if (!part.is_whole && part.index[slot] < 0) continue;
    if (own.index.emplace_back(part.is_whole ? slot : static_cast<std::size_t>(part.index[slot])) >=
        own.total)
      return refuse(
          fmt::format("a rank has cell {}, counting from 0, of a grid of {}", own.index.back(), own.total));
    if (part.is_regular) continue;
    own.latitudes.push_back(latitudes[slot]);
    own.longitudes.push_back(longitudes[slot]);
    own.areas.push_back(areas.empty() ? 1 : areas[slot]);
  }
  own.problem = all_within(own.areas, 0, 1e100) ? position_problem(own.latitudes, own.longitudes)
                                                : "its grid's areas are not all positive numbers";
  return own;
}

void require_each_cell_once(const GatheredCells& all, const std::string& run) {
  constexpr const char* remedy =
      "Let exactly one rank own each cell, and mark the other ranks' copies of it as halo";
  std::vector<bool> seen(all.total);
  for (const std::size_t cell : all.index) {
    if (seen[cell]) reject(run, fmt::format("cell {}, counting from 0, is counted twice", cell), remedy);
    seen[cell] = true;
  }
  if (all.index.size() == all.total) return;
  reject(run,
         fmt::format("no rank owns {}, of which the first is {}, counting from 0",
                     counted(all.total - all.index.size(), "cell"),
                     std::ranges::find(seen, false) - seen.begin()),
         remedy);
}

Grid whole_grid(const GridPart& part, const GatheredCells& all, const std::string& run) {
  if (!all.problem.empty()) reject(run, all.problem, "Mend the description of the grid");
  require_each_cell_once(all, run);
  if (part.is_regular) return rectilinear_grid(part.coordinates.latitudes, part.coordinates.longitudes);
  if (std::ranges::max(all.areas) == 0)
    reject(run, "its grid's areas are all 0", "Give each cell's area, in any unit");
  const auto in_order = [&](const std::vector<double>& values) {
    std::vector<double> ordered(all.total);
    for (std::size_t at = 0; at < all.total; ++at) ordered[all.index[at]] = values[at];
    return ordered;
  };
  const bool has_areas = !part.coordinates.areas.empty() || !all_within(all.areas, 1, 1);
  return {.kind = GridKind::unstructured,
          .cells = all.total,
          .cell_latitudes = in_order(all.latitudes),
          .cell_longitudes = in_order(all.longitudes),
          .weights = in_order(all.areas),
          .weight_source = has_areas ? "areas" : ""};
}

}  // namespace

SharedGrid share_grid(const GridPart& part, const Ranks& ranks, const LevelNeeds& needs,
                      const std::string& run) {
  const GatheredCells own = own_cells(part);
  GatheredCells all = own;
  ranks.reduce(all);
  SharedGrid grid{.slots = part.is_whole ? own.total : part.index.size(),
                  .total_cells = own.total,
                  .index = part.index,
                  .has_shares = !part.is_regular};
  const auto frame = unpacked<DigestFrame>(ranks.from_root([&] {
    const GridWeights& whole = grid.whole.emplace(whole_grid(part, all, run), true, needs);
    return packed(whole.bins ? whole.bins->frame() : DigestFrame{});
  }));
  if (!needs.digest) return grid;
  const auto& [latitudes, longitudes, areas] = part.coordinates;
  const auto bands = part.is_regular ? latitude_bands(latitudes) : std::vector<double>();
  const auto widths = part.is_regular ? longitude_widths(longitudes) : std::vector<double>();
  for (std::uint32_t slot = 0; slot < grid.slots; ++slot) {
    if (!part.is_whole && part.index[slot] < 0) continue;
    const std::size_t at = grid.cells.size();
    const std::size_t cell = own.index[at];
    grid.cells.push_back(
        part.is_regular
            ? OwnCell{slot, cell, bands[cell / frame.columns] * widths[cell % frame.columns],
                      frame.bins_of(cell, 0, 0)}
            : OwnCell{slot, cell, own.areas[at], frame.bins_of(cell, own.latitudes[at], own.longitudes[at])});
  }
  return grid;
}

}  // namespace ensign
