#pragma once

#include <cstddef>
#include <cstdint>

#include "data/field_view.hpp"
#include "features/sum_plan.hpp"

// A warp sums one chunk of a SumPlan into partial sums, and a second kernel folds those into each level's
// LevelSums. No atomics are used, so the order of the sums is fixed.

namespace ensign::sum_kernels {

inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned block_warps = 4;
inline constexpr unsigned shared_bins = digest_bands + digest_sectors;

struct alignas(16) KeyAndWeight {
  std::uint64_t key;
  double weight;
};

struct alignas(16) SlotAndBins {
  std::uint32_t slot;
  std::uint8_t band, next_band, sector, next_sector;  // counted among the shared bins
  float band_share, sector_share;
};

struct DevicePlan {
  const SumPlan::Chunk* chunks;
  unsigned chunk_count;
  const KeyAndWeight* keys;
  const std::uint32_t* slots;  // without shares
  const SlotAndBins* bins;     // with them
};

/// A chunk's partial sums. From `plain` on there is one, or with shares one for each shared bin. The first
/// seven follow the digest in LevelSums.
enum Partial : unsigned {
  magnitude,
  squares,
  missing_weight,
  missing,
  infinite,
  mask,
  checksum,
  weighted,
  signed_sum,
  plain
};
static_assert(offsetof(LevelSums, checksum) == (digest_sums + checksum) * sizeof(double) &&
              sizeof(LevelSums) == (digest_sums + weighted) * sizeof(double));

/// By level, kind and chunk. Counts and checksums are kept as their bits.
struct Partials {
  double* values;
  unsigned kinds;
  unsigned chunks;

  __device__ double& at(std::size_t level, unsigned kind, unsigned chunk) const {
    return values[(level * kinds + kind) * chunks + chunk];
  }
};

template <class Value>
__device__ Value warp_sum(Value value) {
  for (unsigned distance = warp_lanes / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

struct ThreadSums {
  double plain = 0, signed_sum = 0, weighted = 0, magnitude = 0, squares = 0;
  std::uint64_t checksum = 0;

  __device__ void add(double value, const KeyAndWeight& cell) {
    const std::uint64_t bits = __double_as_longlong(value);
    plain += value;
    signed_sum += __longlong_as_double(bits ^ (cell.key & (std::uint64_t{1} << 63U)));
    weighted = fma(cell.weight, value, weighted);
    magnitude = fma(cell.weight, fabs(value), magnitude);
    squares = fma(value, value, squares);
    checksum += cell_checksum(bits, cell.key);
  }

  /// For the whole warp. Returns whether every value was finite.
  __device__ bool store(const Partials& partials, std::size_t level, unsigned chunk) const {
    const double sums[] = {
        warp_sum(magnitude), warp_sum(squares),    __longlong_as_double(warp_sum(checksum)),
        warp_sum(weighted),  warp_sum(signed_sum), warp_sum(plain)};
    const Partial kinds[] = {Partial::magnitude, Partial::squares,    Partial::checksum,
                             Partial::weighted,  Partial::signed_sum, Partial::plain};
    if (threadIdx.x == 0) {
      for (unsigned at = 0; at < 6; ++at) partials.at(level, kinds[at], chunk) = sums[at];
    }
    return isfinite(sums[1]);
  }
};

struct ThreadGaps {
  double weight = 0;
  std::uint64_t mask = 0;
  unsigned missing = 0, infinite = 0;

  /// Returns what is to be summed.
  __device__ double screen(double value, const KeyAndWeight& cell) {
    if (isfinite(value)) return value;
    if (isnan(value)) {
      ++missing;
      mask += cell.key;
      weight += cell.weight;
    } else {
      ++infinite;
    }
    return 0;
  }

  /// For the whole warp.
  __device__ void store(const Partials& partials, std::size_t level, unsigned chunk) const {
    const bool any = __any_sync(~0U, missing + infinite > 0);
    const double sums[] = {any ? warp_sum(weight) : 0, __longlong_as_double(any ? warp_sum(missing) : 0),
                           __longlong_as_double(any ? warp_sum(infinite) : 0),
                           __longlong_as_double(any ? warp_sum(mask) : 0)};
    if (threadIdx.x == 0) {
      for (unsigned at = 0; at < 4; ++at) partials.at(level, missing_weight + at, chunk) = sums[at];
    }
  }
};

/// For chunks that lie in one band and sector. A warp takes `depth` levels, which share the reading of each
/// cell's key and weight. The warps of a block take the same cells.
template <unsigned depth, class Element>
__global__ void __launch_bounds__(warp_lanes* block_warps)
    sum_in_registers(const Element* data, FieldView field, DevicePlan plan, Partials partials) {
  const unsigned groups = (field.levels + depth - 1) / depth;
  const unsigned task = blockIdx.x * block_warps + threadIdx.y;
  const unsigned number = task / groups;
  if (number >= plan.chunk_count) return;
  const SumPlan::Chunk chunk = plan.chunks[number];
  // The last group overlaps the one before it, and leaves the levels that they share to that one.
  const unsigned own_level = task % groups * depth;
  const unsigned first_level = min(own_level, static_cast<unsigned>(field.levels) - depth);
  const auto level_stride = static_cast<std::ptrdiff_t>(field.level_stride);
  data += first_level * level_stride;

  ThreadSums sums[depth];
  const auto load = [&](unsigned cell, Element(&values)[depth]) {
    const Element* column = data + offset_in(field, plan.slots[cell]);
    for (unsigned level = 0; level < depth; ++level) values[level] = column[level * level_stride];
  };
  constexpr unsigned batch = sizeof(Element) == 8 ? 2 : 4;
  const unsigned end = chunk.first + chunk.count;
  for (unsigned first = chunk.first + threadIdx.x; first < end; first += batch * warp_lanes) {
    Element values[batch][depth];
    for (unsigned step = 0; step < batch; ++step) load(min(first + step * warp_lanes, end - 1), values[step]);
    for (unsigned step = 0; step < batch; ++step) {
      if (first + step * warp_lanes >= end) break;
      const KeyAndWeight cell = plan.keys[first + step * warp_lanes];
      for (unsigned level = 0; level < depth; ++level) sums[level].add(widened(values[step][level]), cell);
    }
  }
#pragma unroll
  for (unsigned level = 0; level < depth; ++level) {
    if (first_level + level < own_level) continue;
    ThreadGaps gaps;
    if (!sums[level].store(partials, first_level + level, number)) {
      ThreadSums again;
      for (unsigned cell = chunk.first + threadIdx.x; cell < end; cell += warp_lanes) {
        const KeyAndWeight key = plan.keys[cell];
        again.add(gaps.screen(widened(data[offset_in(field, plan.slots[cell], level)]), key), key);
      }
      again.store(partials, first_level + level, number);
    }
    gaps.store(partials, first_level + level, number);
  }
}

inline constexpr std::size_t shared_bytes = block_warps * shared_bins * warp_lanes * sizeof(double);

/// For cells in any bands and sectors. Each thread has all bins to itself in shared memory, in a bank of its
/// own, so the order of the cells costs nothing.
template <class Element>
__global__ void __launch_bounds__(warp_lanes* block_warps)
    sum_in_bins(const Element* data, FieldView field, DevicePlan plan, Partials partials) {
  extern __shared__ double all_bins[];
  const unsigned task = blockIdx.x * block_warps + threadIdx.y;
  const unsigned number = task / static_cast<unsigned>(field.levels);
  const unsigned level = task % static_cast<unsigned>(field.levels);
  if (number >= plan.chunk_count) return;
  const SumPlan::Chunk chunk = plan.chunks[number];
  data += offset_in(field, 0, level);
  double* warp_bins = all_bins + threadIdx.y * shared_bins * warp_lanes;
  double* bins = warp_bins + threadIdx.x;
  for (unsigned bin = 0; bin < shared_bins; ++bin) bins[bin * warp_lanes] = 0;

  ThreadSums sums;
  ThreadGaps gaps;
  constexpr unsigned batch = 8;
  const unsigned end = chunk.first + chunk.count;
  for (unsigned first = chunk.first + threadIdx.x; first < end; first += batch * warp_lanes) {
    SlotAndBins places[batch];
    KeyAndWeight keys[batch];
    Element values[batch];
    for (unsigned step = 0; step < batch; ++step)
      places[step] = plan.bins[min(first + step * warp_lanes, end - 1)];
    for (unsigned step = 0; step < batch; ++step)
      keys[step] = plan.keys[min(first + step * warp_lanes, end - 1)];
    for (unsigned step = 0; step < batch; ++step) values[step] = data[offset_in(field, places[step].slot)];
    for (unsigned step = 0; step < batch; ++step) {
      if (first + step * warp_lanes >= end) break;
      const SlotAndBins& place = places[step];
      const double value = gaps.screen(widened(values[step]), keys[step]);
      sums.add(value, keys[step]);
      const double north = place.band_share * value;
      const double east = place.sector_share * value;
      // The four are different bins, which the compiler cannot know: read all before writing any.
      const double updated[] = {
          bins[place.band * warp_lanes] + (value - north), bins[place.next_band * warp_lanes] + north,
          bins[place.sector * warp_lanes] + (value - east), bins[place.next_sector * warp_lanes] + east};
      bins[place.band * warp_lanes] = updated[0];
      bins[place.next_band * warp_lanes] = updated[1];
      bins[place.sector * warp_lanes] = updated[2];
      bins[place.next_sector * warp_lanes] = updated[3];
    }
  }
  sums.store(partials, level, number);
  gaps.store(partials, level, number);
  __syncwarp();
  for (unsigned bin = threadIdx.x; bin < shared_bins; bin += warp_lanes) {
    double sum = 0;
    for (unsigned lane = 0; lane < warp_lanes; ++lane)
      sum += warp_bins[bin * warp_lanes + (lane + threadIdx.x) % warp_lanes];
    partials.at(level, plain + bin, number) = sum;
  }
}

inline constexpr unsigned level_words = sizeof(LevelSums) / sizeof(double);

/// A warp gives one word of a level's LevelSums, from the chunks in its list.
struct FoldLists {
  const unsigned* starts;   // by word, and one more
  const unsigned* entries;  // kind * chunks + chunk
};

__global__ void fold_partials(Partials partials, FoldLists lists, std::size_t levels, double* words) {
  const std::size_t task = blockIdx.x * block_warps + threadIdx.y;
  if (task >= levels * level_words) return;
  const unsigned word = task % level_words;
  const double* values = &partials.at(task / level_words, 0, 0);
  double sum = 0;
  std::uint64_t count = 0;
#pragma unroll 4
  for (unsigned entry = lists.starts[word] + threadIdx.x; entry < lists.starts[word + 1];
       entry += warp_lanes) {
    const double value = values[lists.entries[entry]];
    sum += value;
    count += __double_as_longlong(value);
  }
  const double total = word >= digest_sums + missing ? __longlong_as_double(warp_sum(count)) : warp_sum(sum);
  if (threadIdx.x == 0) words[task] = total;
}

}  // namespace ensign::sum_kernels
