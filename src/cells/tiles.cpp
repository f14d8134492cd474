#include "cells/tiles.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>
#include <type_traits>

#include "compute/gpu.hpp"
#include "compute/parallel.hpp"
#include "compute/share_tasks.hpp"
#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

std::size_t total_cells(const Comparison& comparison) {
  std::size_t cells = 0;
  for (std::size_t field = 0; field < comparison.fields.size(); ++field)
    cells += comparison.variable_of(field).cells();
  return cells;
}

/// A counted tile exists a few times over while the ranks exchange it.
constexpr std::size_t result_copies = 4;

std::vector<TileRange> cut_into_tiles(const Comparison& comparison, std::size_t memory, std::size_t ranks) {
  constexpr std::size_t least_cells = 16;
  const std::size_t fair_share = std::max(64 * least_cells, total_cells(comparison) / ranks + 1);
  std::vector<TileRange> tiles;
  for (std::size_t field = 0; field < comparison.fields.size(); ++field) {
    const ComparedVariable& variable = comparison.variable_of(field);
    const std::size_t cell_bytes =
        comparison.runs.size() * (variable.as_float ? 4 : 8) + result_copies * ranks * sizeof(CellResult);
    if (memory / cell_bytes < least_cells) {
      reject("--memory",
             fmt::format("{} bytes cannot hold a tile of {}", memory, counted(comparison.runs.size(), "run")),
             fmt::format("Give at least {}M", cell_bytes * least_cells / 1'000'000 + 1));
    }
    // Fresh memory is slow to touch, so tiles are only large where small ones would read a chunk twice.
    constexpr std::size_t ample_cells = 65536;
    const bool reads_parts = std::ranges::all_of(variable.by_run, &Variable::reads_parts);
    const std::size_t most =
        std::min({memory / cell_bytes, fair_share, reads_parts ? ample_cells : fair_share});
    // Whole levels where they fit, since files are chunked by them; otherwise equal parts of a level.
    const std::size_t level = variable.first().grid->cells;
    const std::size_t stretch = std::max(level, most / level * level);
    const std::size_t parts = (stretch + most - 1) / most;
    for (std::size_t start = 0; start < variable.cells(); start += stretch) {
      const std::size_t cells = std::min(stretch, variable.cells() - start);
      for (std::size_t part = 0; part < parts; ++part) {
        tiles.push_back(
            {field, start + cells * part / parts, cells * (part + 1) / parts - cells * part / parts});
      }
    }
  }
  return tiles;
}

/// Starting a GPU takes most of a second, and only the Mann-Whitney test computes for longer than it reads.
bool gpu_would_win(const Comparison& comparison, const Comm& comm) {
  constexpr double cpu_seconds_per_value = 2e-8;
  const double values = real(total_cells(comparison) * comparison.runs.size()) / comm.size();
  const double effort = (real(comparison.plan.batches()) + real(comparison.plan.labellings) / 4000) / 1.25;
  return comparison.plan.test == CellTest::mann_whitney &&
         values * effort * cpu_seconds_per_value / thread_count() > 1 && gpu_count() > 0;
}

void read_level(const Variable& variable, const Slice& slice, std::span<double> values) {
  variable.read(slice, values);
}

void read_level(const Variable& variable, Slice slice, std::span<float> values) {
  if (variable.read_floats) return variable.read_floats(slice, values);
  std::vector<double> wide(values.size());
  variable.read(slice, wide);
  std::ranges::transform(wide, values.begin(), [](double value) { return static_cast<float>(value); });
}

template <class Value>
void read_run(const Comparison& comparison, const TileRange& range, std::size_t run, std::span<Value> row) {
  const Variable& variable = *comparison.variable_of(range.field).by_run[run];
  const std::size_t level_cells = variable.grid->cells;
  for (std::size_t done = 0; done < row.size();) {
    const std::size_t cell = range.first + done;
    Slice slice =
        comparison.runs[run].slice(variable, comparison.fields[range.field].steps[run], cell / level_cells);
    slice.first_cell = cell % level_cells;
    const std::size_t count = std::min(row.size() - done, level_cells - slice.first_cell);
    read_level(variable, slice, row.subspan(done, count));
    done += count;
  }
}

template <class Value>
bool all_finite(std::span<Value> row) {
  unsigned others = 0;
  for (const Value value : row) others |= std::abs(value) <= std::numeric_limits<Value>::max() ? 0U : 1U;
  return others == 0;
}

template <class Value>
void audit_mask(std::span<Value> row, std::span<Value> first, RunAudit& audit) {
  for (std::size_t cell = 0; cell < row.size(); ++cell) {
    audit.infinite += std::isinf(row[cell]);
    audit.missing += std::isnan(row[cell]) && !std::isnan(first[cell]);
    audit.unmasked += !std::isnan(row[cell]) && std::isnan(first[cell]);
  }
}

template <class Value>
CountedTile count_tile(const Comparison& comparison, const TileRange& range, CellCounter& counter) {
  const Tile<Value> tile = counter.tile<Value>(range.cells);
  std::vector<RunAudit> audits(comparison.runs.size());
  std::vector<char> finite(audits.size());
  parallel_for(audits.size(), [&](std::size_t run) {
    read_run(comparison, range, run, tile.row(run));
    audits[run].checksum = checksum(tile.row(run));
    finite[run] = all_finite(tile.row(run));
  });
  if (std::ranges::count(finite, 0) > 0) {
    parallel_for(audits.size(),
                 [&](std::size_t run) { audit_mask(tile.row(run), tile.row(0), audits[run]); });
  }
  if (comparison.variable_of(range.field).masked) {
    const std::vector<bool>& tested = comparison.tested_cells;
    for (std::size_t cell = 0; cell < range.cells; ++cell) {
      if (!tested[(range.first + cell) % tested.size()]) tile.row(0)[cell] = NAN;
    }
  }
  Envelope envelope = hold_to_envelope(comparison.plan, tile, comparison.cell_rounding());
  Deviations deviations = measure_deviations(comparison.plan, tile, range.first, comparison.cell_rounding());
  CellCounts counts = counter.count(tile);
  return {range,
          std::move(counts),
          std::move(envelope),
          std::move(deviations),
          std::move(audits),
          {counter.results().begin(), counter.results().end()}};
}

/// The end of the next round: equally many tiles for each rank, whose results fit in a little of the memory.
std::size_t round_end(const std::vector<TileRange>& tiles, std::size_t first, const CellPlan& plan,
                      std::size_t memory, std::size_t ranks) {
  std::size_t end = first;
  for (std::size_t bytes = 0; end < tiles.size(); ++end) {
    bytes += result_copies * (tiles[end].cells * sizeof(CellResult) + 16 * plan.labellings +
                              plan.members() * (sizeof(RunAudit) + 2 * sizeof(Peak)));
    if (end > first && (end - first) % ranks == 0 && (ranks == 1 || bytes > memory / 16)) break;
  }
  return end;
}

class TileProgress {
 public:
  void show(std::size_t done, std::size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (done == total || now - shown_ < std::chrono::seconds(10)) return;
    std::fputs(fmt::format("compare: {}/{} tiles done\n", done, total).c_str(), stderr);
    shown_ = now;
  }

 private:
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
};

}  // namespace

std::size_t parse_memory(const std::string& text) {
  std::string size = lowercase(trimmed(text));
  const bool binary = size.ends_with("ib");
  const bool in_bytes = size.ends_with('b');
  size.resize(size.size() - (binary ? 2 : in_bytes ? 1 : 0));
  const std::size_t prefix = size.empty() ? std::string::npos : std::string_view("kmgt").find(size.back());
  if (prefix != std::string::npos) size.pop_back();
  const double power = prefix != std::string::npos ? real(prefix + 1) : in_bytes ? 0 : 2;
  const double bytes = parse_number(trimmed(size)).value_or(0) * std::pow(binary ? 1024 : 1000, power);
  if (bytes < 1) reject("--memory", fmt::format("'{}' is not a size", text), "Give one such as 200M or 4G");
  return static_cast<std::size_t>(std::min(bytes, 1e18));
}

std::string count_tiles(const Comparison& comparison, const CompareOptions& options, const Comm& comm,
                        const std::function<void(const CountedTile&)>& take) {
  const std::size_t memory = parse_memory(options.memory);
  const auto ranks = static_cast<std::size_t>(comm.size());
  const std::vector<TileRange> tiles = cut_into_tiles(comparison, memory, ranks);
  const DeviceChoice device = parse_device(options.device);
  const bool on_gpu =
      device == DeviceChoice::cuda || (device == DeviceChoice::automatic && gpu_would_win(comparison, comm));
  const auto counter =
      on_gpu ? cuda_cell_counter(comparison.plan, gpu_of_rank(comm)) : cpu_cell_counter(comparison.plan);
  TileProgress progress;
  for (std::size_t first = 0, end = 0; first < tiles.size(); first = end) {
    end = round_end(tiles, first, comparison.plan, memory, ranks);
    const auto count = [&](std::size_t index) {
      const TileRange& range = tiles[first + index];
      return comparison.variable_of(range.field).as_float ? count_tile<float>(comparison, range, *counter)
                                                          : count_tile<double>(comparison, range, *counter);
    };
    for (const CountedTile& tile : share_tasks(comm, end - first, count, Threading::within_tasks)) take(tile);
    if (comm.is_root()) progress.show(end, tiles.size());
  }
  return on_gpu ? "cuda" : "cpu";
}

}  // namespace ensign
