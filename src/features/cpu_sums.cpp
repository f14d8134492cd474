#include "features/cpu_sums.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>
#include "compute/field_sums.hpp"
#include "compute/instruction_set.hpp"
#include "data/field_view.hpp"

namespace ensign {
namespace {

using Chunk = SumPlan::Chunk;

/// Sums side by side: over neighbouring cells of a level, or over levels of a cell.
template <std::size_t width>
struct Lanes {
  std::array<double, width> plain{};
  std::array<double, width> signed_sum{};
  std::array<double, width> weighted{};
  std::array<double, width> magnitude{};
  std::array<double, width> squares{};
  std::array<std::uint64_t, width> checksum{};

  void add(std::size_t lane, double value, std::uint64_t key, double weight) {
    const auto bits = with_bits_of<std::uint64_t>(value);
    plain[lane] += value;
    signed_sum[lane] += with_bits_of<double>(bits ^ (key & (std::uint64_t{1} << 63U)));
    weighted[lane] += weight * value;
    magnitude[lane] += std::abs(weight * value);
    squares[lane] += value * value;
    checksum[lane] += cell_checksum(bits, key);
  }

  template <std::size_t other_width>
  void take(std::size_t lane, const Lanes<other_width>& other, std::size_t other_lane) {
    plain[lane] += other.plain[other_lane];
    signed_sum[lane] += other.signed_sum[other_lane];
    weighted[lane] += other.weighted[other_lane];
    magnitude[lane] += other.magnitude[other_lane];
    squares[lane] += other.squares[other_lane];
    checksum[lane] += other.checksum[other_lane];
  }
};

constexpr std::size_t vector_lanes = 4;

/// The bands and the sectors of cells that have shares, each with one more that stands for the first.
template <std::size_t width>
struct SharedBins {
  std::array<std::array<double, width>, digest_bands + 1> bands{};
  std::array<std::array<double, width>, digest_sectors + 1> sectors{};

  void add(std::size_t lane, double value, const CellBins& bins) {
    const double north = bins.band_share * value;
    const double east = bins.sector_share * value;
    bands[bins.band][lane] += value - north;
    bands[bins.band + 1][lane] += north;
    sectors[bins.sector][lane] += value - east;
    sectors[bins.sector + 1][lane] += east;
  }

  void hand_on(std::size_t lane, Digest& sums) const {
    for (std::size_t band = 0; band < bands.size(); ++band)
      sums[first_band + band % digest_bands] += bands[band][lane];
    for (std::size_t sector = 0; sector < sectors.size(); ++sector)
      sums[first_sector + sector % digest_sectors] += sectors[sector][lane];
  }
};

/// Cells that follow each other in the plan and in memory.
struct Stretch {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::ptrdiff_t offset = 0;
};

template <class Element>
class FieldSummer {
 public:
  FieldSummer(const SumPlan& plan, const FieldView& field, const Element* data)
      : plan_(plan), field_(field), data_(data), levels_(field.levels), weighted_(field.levels) {}

  std::vector<LevelSums> sum() && {
    // A band at a time, so that its keys and weights stay in the cache for all levels.
    const auto& chunks = plan_.chunks;
    for (auto first = chunks.begin(), end = first; first != chunks.end(); first = end) {
      end = plan_.have_shares ? first + 1 : std::find_if(first, chunks.end(), [&](const Chunk& chunk) {
        return chunk.bins.band != first->bins.band;
      });
      sum_chunks({first, end});
    }
    for (std::size_t level = 0; level < levels_.size(); ++level)
      levels_[level].sums[0] = weighted_[level].value();
    return std::move(levels_);
  }

 private:
  void sum_chunks(std::span<const Chunk> chunks) {
    first_cell_ = chunks.front().first;
    offsets_.clear();
    std::vector<std::vector<Stretch>> stretches;
    std::size_t stretch_count = 0;
    for (const Chunk& chunk : chunks) {
      auto& own = stretches.emplace_back();
      for (std::uint32_t cell = chunk.first; cell < chunk.first + chunk.count; ++cell) {
        const std::ptrdiff_t offset = offsets_.emplace_back(offset_in(field_, plan_.slots[cell]));
        if (plan_.have_shares) continue;
        if (own.empty() || own.back().offset + own.back().count != offset) own.push_back({cell, 0, offset});
        ++own.back().count;
      }
      stretch_count += own.size();
    }
    const bool by_stretches = !plan_.have_shares && offsets_.size() >= 2 * vector_lanes * stretch_count;
    for (std::size_t level = 0; level < field_.levels;) {
      const bool has_levels = !by_stretches && level + vector_lanes <= field_.levels;
      for (std::size_t at = 0; at < chunks.size(); ++at) {
        if (by_stretches) {
          sum_stretches(chunks[at], stretches[at], level);
        } else if (has_levels) {
          sum_columns<vector_lanes>(chunks[at], level);
        } else {
          sum_columns<1>(chunks[at], level);
        }
      }
      level += has_levels ? vector_lanes : 1;
    }
  }

  void sum_stretches(const Chunk& chunk, const std::vector<Stretch>& stretches, std::size_t level) {
    const Element* data = data_ + offset_in(field_, 0, level);
    const Lanes<1> total = vectorised([&] {
      Lanes<vector_lanes> lanes;
      Lanes<1> rest;
      for (const auto [first, count, offset] : stretches) {
        const Element* values = data + offset;
        const std::uint64_t* keys = &plan_.keys[first];
        const double* weights = &plan_.weights[first];
        std::size_t at = 0;
        for (; at + vector_lanes <= count; at += vector_lanes) {
          // Each stretch is too short for the processor to foresee. The next level's lies at a known
          // distance.
          __builtin_prefetch(values + at + static_cast<std::ptrdiff_t>(field_.level_stride), 0, 2);
#pragma omp simd
          for (std::size_t lane = 0; lane < vector_lanes; ++lane)
            lanes.add(lane, widened(values[at + lane]), keys[at + lane], weights[at + lane]);
        }
        for (; at < count; ++at) rest.add(0, widened(values[at]), keys[at], weights[at]);
      }
      for (std::size_t lane = 0; lane < vector_lanes; ++lane) rest.take(0, lanes, lane);
      return rest;
    });
    std::isfinite(total.squares[0]) ? hand_on(chunk, level, total, 0) : sum_round_gaps(chunk, level);
  }

  template <std::size_t width>
  void sum_columns(const Chunk& chunk, std::size_t level) {
    const Element* data = data_ + offset_in(field_, 0, level);
    const auto level_stride = static_cast<std::ptrdiff_t>(field_.level_stride);
    const auto sum = [&](const auto& also) {
      return vectorised([&] {
        Lanes<width> lanes;
        for (std::uint32_t cell = chunk.first; cell < chunk.first + chunk.count; ++cell) {
          const Element* column = data + offsets_[cell - first_cell_];
          const std::uint64_t key = plan_.keys[cell];
          const double weight = plan_.weights[cell];
          std::array<double, width> values{};
          for (std::size_t lane = 0; lane < width; ++lane)
            values[lane] = widened(column[static_cast<std::ptrdiff_t>(lane) * level_stride]);
#pragma omp simd
          for (std::size_t lane = 0; lane < width; ++lane) lanes.add(lane, values[lane], key, weight);
          also(cell, values);
        }
        return lanes;
      });
    };
    std::optional<SharedBins<width>> shared;
    const auto add_shares = [&](std::uint32_t cell, const std::array<double, width>& values) {
      const CellBins bins = plan_.bins[cell];
#pragma omp simd
      for (std::size_t lane = 0; lane < width; ++lane) shared->add(lane, values[lane], bins);
    };
    if (plan_.have_shares) shared.emplace();
    const Lanes<width> lanes = shared ? sum(add_shares) : sum([](std::uint32_t, const auto&) {});
    for (std::size_t lane = 0; lane < width; ++lane) {
      if (!std::isfinite(lanes.squares[lane])) {
        sum_round_gaps(chunk, level + lane);
        continue;
      }
      hand_on(chunk, level + lane, lanes, lane);
      if (shared && chunk.has_area) shared->hand_on(lane, levels_[level + lane].sums);
    }
  }

  /// The slow way, for a chunk that has NaN or Inf.
  void sum_round_gaps(const Chunk& chunk, std::size_t level) {
    LevelSums& sums = levels_[level];
    Lanes<1> lanes;
    SharedBins<1> shared;
    AccurateSum missing_weight;
    for (std::uint32_t cell = chunk.first; cell < chunk.first + chunk.count; ++cell) {
      double value = widened(data_[offsets_[cell - first_cell_] + offset_in(field_, 0, level)]);
      if (std::isnan(value)) {
        ++sums.missing;
        sums.mask += plan_.keys[cell];
        missing_weight.add(plan_.weights[cell]);
      }
      sums.infinite += std::isinf(value) ? 1 : 0;
      if (!std::isfinite(value)) value = 0;
      lanes.add(0, value, plan_.keys[cell], plan_.weights[cell]);
      if (plan_.have_shares) shared.add(0, value, plan_.bins[cell]);
    }
    sums.missing_weight += missing_weight.value();
    hand_on(chunk, level, lanes, 0);
    if (chunk.has_area) shared.hand_on(0, sums.sums);
  }

  template <std::size_t width>
  void hand_on(const Chunk& chunk, std::size_t level, const Lanes<width>& lanes, std::size_t lane) {
    LevelSums& sums = levels_[level];
    sums.checksum += lanes.checksum[lane];
    if (!chunk.has_area) return;
    weighted_[level].add(lanes.weighted[lane]);
    sums.magnitude += lanes.magnitude[lane];
    sums.squares += lanes.squares[lane];
    sums.sums[first_tile + chunk.bins.tile] += lanes.signed_sum[lane];
    if (plan_.have_shares) return;
    sums.sums[first_band + chunk.bins.band] += lanes.plain[lane];
    sums.sums[first_sector + chunk.bins.sector] += lanes.plain[lane];
  }

  const SumPlan& plan_;
  const FieldView& field_;
  const Element* data_;
  std::vector<LevelSums> levels_;
  std::vector<AccurateSum> weighted_;  // by level: a conserved mean must come out the same to the last bits
  std::uint32_t first_cell_ = 0;
  std::vector<std::ptrdiff_t> offsets_;  // of the cells from that one on
};

}  // namespace

std::vector<LevelSums> sum_on_cpu(const SumPlan& plan, const FieldView& field) {
  std::vector<LevelSums> levels;
  with_elements(field, [&](const auto* data) { levels = FieldSummer(plan, field, data).sum(); });
  return levels;
}

}  // namespace ensign
