#include "features/cpu_sums.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>
#include "compute/field_sums.hpp"
#include "compute/instruction_set.hpp"
#include "data/field_view.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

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

  /// Neighbouring cells of one level.
  template <class Element>
  void add_cells(const Element* values, const std::uint64_t* keys, const double* weights) {
    for (std::size_t lane = 0; lane < width; ++lane)
      add(lane, widened(values[lane]), keys[lane], weights[lane]);
  }

  /// Levels of one cell.
  void add_levels(const std::array<double, width>& values, std::uint64_t key, double weight) {
    for (std::size_t lane = 0; lane < width; ++lane) add(lane, values[lane], key, weight);
  }

  [[nodiscard]] Lanes stored() const { return *this; }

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

#ifdef __x86_64__
/// Lanes<4> in registers, with the same bits. Compilers find neither the widening load nor the checksum's
/// 32-bit product by themselves, and are then three times slower.
class Avx2Lanes {
 public:
  template <class Element>
  [[gnu::target("avx2")]] void add_cells(const Element* values, const std::uint64_t* keys,
                                         const double* weights) {
    __m256d wide;
    if constexpr (std::is_same_v<Element, float>) {
      wide = _mm256_cvtps_pd(_mm_loadu_ps(values));
    } else {
      wide = _mm256_setr_pd(widened(values[0]), widened(values[1]), widened(values[2]), widened(values[3]));
    }
    add(wide, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(keys)), _mm256_loadu_pd(weights));
  }

  [[gnu::target("avx2")]] void add_levels(const std::array<double, 4>& values, std::uint64_t key,
                                          double weight) {
    add(_mm256_setr_pd(values[0], values[1], values[2], values[3]),
        _mm256_set1_epi64x(static_cast<std::int64_t>(key)), _mm256_set1_pd(weight));
  }

  [[nodiscard, gnu::target("avx2")]] Lanes<4> stored() const {
    Lanes<4> lanes;
    _mm256_storeu_pd(lanes.plain.data(), plain_);
    _mm256_storeu_pd(lanes.signed_sum.data(), signed_sum_);
    _mm256_storeu_pd(lanes.weighted.data(), weighted_);
    _mm256_storeu_pd(lanes.magnitude.data(), magnitude_);
    _mm256_storeu_pd(lanes.squares.data(), squares_);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(lanes.checksum.data()), checksum_);
    return lanes;
  }

 private:
  [[gnu::target("avx2")]] void add(__m256d value, __m256i key, __m256d weight) {
    const __m256d sign = _mm256_set1_pd(-0.0);
    const __m256i bits = _mm256_castpd_si256(value);
    const __m256i mixed = bits ^ key;
    const __m256d product = weight * value;
    plain_ += value;
    signed_sum_ += _mm256_xor_pd(value, _mm256_and_pd(_mm256_castsi256_pd(key), sign));
    weighted_ += product;
    magnitude_ += _mm256_andnot_pd(sign, product);
    squares_ += value * value;
    checksum_ = _mm256_add_epi64(
        checksum_, _mm256_add_epi64(_mm256_mul_epu32(mixed, _mm256_srli_epi64(mixed, 32)), bits));
  }

  __m256d plain_{}, signed_sum_{}, weighted_{}, magnitude_{}, squares_{};
  __m256i checksum_{};
};
#endif

/// Calls `fill` with empty lanes of the fastest kind, and returns their sums.
template <std::size_t width, class Fill>
Lanes<width> sum_in_lanes(const Fill& fill) {
  const auto run = [&]<class Kind>(std::type_identity<Kind>) {
    Kind lanes;
    fill(lanes);
    return lanes.stored();
  };
#ifdef __x86_64__
  if constexpr (width == vector_lanes) {
    if (instruction_set() != InstructionSet::portable)
      return compiled_for_avx2([&] { return run(std::type_identity<Avx2Lanes>()); });
  }
#endif
  return run(std::type_identity<Lanes<width>>());
}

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
    if (by_stretches) {
      for (std::size_t level = 0; level < field_.levels; ++level) {
        for (std::size_t at = 0; at < chunks.size(); ++at) sum_stretches(chunks[at], stretches[at], level);
      }
      return;
    }
    for (const Chunk& chunk : chunks) {
      std::size_t level = 0;
      for (; level + vector_lanes <= field_.levels; level += vector_lanes)
        sum_columns<vector_lanes>(chunk, level);
      for (; level < field_.levels; ++level) sum_columns<1>(chunk, level);
    }
  }

  void sum_stretches(const Chunk& chunk, const std::vector<Stretch>& stretches, std::size_t level) {
    const Element* data = data_ + offset_in(field_, 0, level);
    Lanes<1> total;
    const auto whole_vectors = sum_in_lanes<vector_lanes>([&](auto& lanes) {
      for (const auto [first, count, offset] : stretches) {
        const Element* values = data + offset;
        const std::uint64_t* keys = &plan_.keys[first];
        const double* weights = &plan_.weights[first];
        std::size_t at = 0;
        for (; at + vector_lanes <= count; at += vector_lanes) {
          // Each stretch is too short for the processor to foresee. The next level's lies at a known
          // distance.
          __builtin_prefetch(values + at + static_cast<std::ptrdiff_t>(field_.level_stride), 0, 2);
          lanes.add_cells(values + at, keys + at, weights + at);
        }
        for (; at < count; ++at) total.add(0, widened(values[at]), keys[at], weights[at]);
      }
    });
    for (std::size_t lane = 0; lane < vector_lanes; ++lane) total.take(0, whole_vectors, lane);
    std::isfinite(total.squares[0]) ? hand_on(chunk, level, total, 0) : sum_round_gaps(chunk, level);
  }

  template <std::size_t width>
  void sum_columns(const Chunk& chunk, std::size_t level) {
    const Element* data = data_ + offset_in(field_, 0, level);
    const auto level_stride = static_cast<std::ptrdiff_t>(field_.level_stride);
    const auto sum = [&](const auto& also) {
      return sum_in_lanes<width>([&](auto& lanes) {
        for (std::uint32_t cell = chunk.first; cell < chunk.first + chunk.count; ++cell) {
          const Element* column = data + offsets_[cell - first_cell_];
          const std::uint64_t key = plan_.keys[cell];
          const double weight = plan_.weights[cell];
          std::array<double, width> values{};
          for (std::size_t lane = 0; lane < width; ++lane)
            values[lane] = widened(column[static_cast<std::ptrdiff_t>(lane) * level_stride]);
          lanes.add_levels(values, key, weight);
          also(cell, values);
        }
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
