#pragma once

#include <cstdint>

#include "cells/cuda_sort.cuh"
#include "cells/z_score.hpp"

// The kernels of the grid-cell tests. A warp ranks one cell at a time and runs its subsamples, four to a
// thread; a second kernel sums the pool's ranks for every labelling.
namespace ensign::cell_kernels {

/// Writes the pool's doubled, centred ranks, and returns its statistic and tie term.
template <class Value>
__device__ CellResult rank_pool(const Plan& plan, const Sorted<Value>& sorted, std::int16_t* ranks) {
  count_before(plan, sorted, plan.pooled);
  int statistic = 0;
  int ties = 0;
  for (int first = lane(); first < plan.members; first += warp_size) {
    const int end = first + sorted.sizes[first];
    const int equal = sorted.counted[end] - sorted.counted[first];
    const int rank = sorted.counted[end] + sorted.counted[first] - plan.pooled;
    ties += equal * (equal * equal - 1);
    for (int place = first; place < end; ++place) {
      const int member = sorted.order[place];
      if (member < plan.pooled) ranks[member] = static_cast<std::int16_t>(rank);
      if (member >= plan.reference && member < plan.reference + plan.candidate) statistic += rank;
    }
  }
  return {static_cast<float>(warp_sum(statistic)), static_cast<std::uint32_t>(warp_sum(ties)), 0, 0};
}

/// Four 16-bit counters, one for each of a thread's subsamples. None overflows into the next.
struct Quad {
  unsigned low = 0;
  unsigned high = 0;

  __device__ void count(uint2 picked) { add({0x10001U, 0x10001U}, picked); }
  __device__ void add(Quad amounts, uint2 picked) {
    low += amounts.low & picked.x;
    high += amounts.high & picked.y;
  }
  __device__ Quad operator+(Quad other) const { return {low + other.low, high + other.high}; }
  __device__ int operator[](int index) const {
    return static_cast<int>(((index < 2 ? low : high) >> (index % 2 * 16)) & 0xffffU);
  }
};

/// The candidate's or the control's tests against the reference.
struct Tests {
  Quad twice_u;
  int ties[4] = {};

  __device__ void add_ties(Quad equal) {
    for (int index = 0; index < 4; ++index) ties[index] += equal[index] * (equal[index] * equal[index] - 1);
  }
  /// Adds to the thread's `totals`, and returns how many of its first `live` subsamples reject.
  __device__ int count(const Plan& plan, int live, int (&totals)[4]) const {
    int rejections = 0;
    for (int index = 0; index < 4; ++index) {
      const int size = abs(twice_u[index] - plan.middle);
      const bool rejects =
          index < live && (ties[index] == 0 ? size >= plan.untied_critical
                                            : static_cast<unsigned>(ties[index]) >= plan.least_ties[size]);
      totals[index] += rejects;
      rejections += rejects;
    }
    return rejections;
  }
};

/// Walks a cell in which no members are equal.
template <class Value>
__device__ void walk_untied(const Plan& plan, const Sorted<Value>& sorted, const uint2* picks,
                            Tests& candidate, Tests& control) {
  const int first_control = plan.reference + plan.candidate;
  Quad twice_below;
#pragma unroll 6
  for (int place = 0; place < plan.members; ++place) {
    const int member = sorted.order[place];
    const uint2 picked = __ldg(picks + member * warp_size);
    if (member < plan.reference) twice_below.add({0x20002U, 0x20002U}, picked);
    if (member >= plan.reference && member < first_control) candidate.twice_u.add(twice_below, picked);
    if (member >= first_control) control.twice_u.add(twice_below, picked);
  }
}

template <class Value>
__device__ void walk_tied(const Plan& plan, const Sorted<Value>& sorted, const uint2* picks, Tests& candidate,
                          Tests& control) {
  const int first_control = plan.reference + plan.candidate;
  Quad below;
  for (int first = 0, end = 0; first < plan.members; first = end) {
    end = first + sorted.sizes[first];
    Quad equal;
    if (end - first > 1) {
      Quad candidates;
      Quad controls;
      for (int place = first; place < end; ++place) {
        const int member = sorted.order[place];
        const uint2 picked = __ldg(picks + member * warp_size);
        if (member < plan.reference) equal.count(picked);
        if (member >= plan.reference && member < first_control) candidates.count(picked);
        if (member >= first_control) controls.count(picked);
      }
      candidate.add_ties(equal + candidates);
      control.add_ties(equal + controls);
    }
    const Quad twice_below = below + below + equal;
    for (int place = first; place < end; ++place) {
      const int member = sorted.order[place];
      const uint2 picked = __ldg(picks + member * warp_size);
      if (member < plan.reference) below.count(picked);
      if (member >= plan.reference && member < first_control) candidate.twice_u.add(twice_below, picked);
      if (member >= first_control) control.twice_u.add(twice_below, picked);
    }
  }
}

/// One batch of subsamples. The first batch also ranks the pool, into ranks that have been zeroed.
template <class Value>
__global__ void __launch_bounds__(block_threads) mann_whitney(Plan plan, Chunk<Value> chunk, int batch) {
  const Sorted<Value> sorted = warp_memory<Value>(plan);
  const uint2* picks = plan.picks + batch * plan.members * warp_size + lane();
  const int first_subsample = (batch * warp_size + lane()) * 4;
  const int live = plan.subsamples - first_subsample;
  int candidate_totals[4] = {};
  int control_totals[4] = {};
  Total usable = 0;
  for (int cell = first_cell_of_warp(); cell < chunk.cells; cell += warps_in_grid()) {
    CellResult result{NAN, 0, 0, 0};
    if (load_cell(plan, chunk.values + cell, chunk.stride, sorted)) {
      const bool tied = sort_cell(plan, sorted);
      result =
          batch == 0 ? rank_pool(plan, sorted, chunk.ranks + cell * plan.padded_pool) : chunk.results[cell];
      Tests candidate;
      Tests control;
      (tied ? walk_tied(plan, sorted, picks, candidate, control)
            : walk_untied(plan, sorted, picks, candidate, control));
      result.candidate += warp_sum(candidate.count(plan, live, candidate_totals));
      result.control += warp_sum(control.count(plan, live, control_totals));
      ++usable;
    }
    __syncwarp();
    if (lane() == 0) chunk.results[cell] = result;
  }
  for (int index = 0; index < 4; ++index) {
    if (candidate_totals[index] > 0)
      atomicAdd(&plan.candidate_totals[first_subsample + index], candidate_totals[index]);
    if (control_totals[index] > 0)
      atomicAdd(&plan.control_totals[first_subsample + index], control_totals[index]);
  }
  if (batch == 0 && lane() == 0) atomicAdd(plan.cells, usable);
}

/// A thread sums the ranks for its own labellings, in every gridDim.x-th group of cells.
__global__ void __launch_bounds__(block_threads)
    sum_labellings(Plan plan, const std::int16_t* ranks, int cells) {
  const int groups = plan.padded_pool / rank_group;
  int labellings[labellings_per_thread];
  for (int own = 0; own < labellings_per_thread; ++own) {
    labellings[own] =
        static_cast<int>((blockIdx.y * labellings_per_thread + own) * block_threads + threadIdx.x);
  }
  Total squares[labellings_per_thread] = {};
  int peaks[labellings_per_thread] = {};
  for (int first = static_cast<int>(blockIdx.x) * cell_group; first < cells;
       first += gridDim.x * cell_group) {
    const int4* rows = reinterpret_cast<const int4*>(ranks) + first * groups;
    int sums[labellings_per_thread][cell_group] = {};
    for (int group = 0; group < groups; ++group) {
      uint2 labels[labellings_per_thread];
      for (int own = 0; own < labellings_per_thread; ++own) {
        labels[own] = plan.labels[static_cast<std::size_t>(group) * plan.labellings +
                                  min(labellings[own], plan.labellings - 1)];
      }
#pragma unroll
      for (int cell = 0; cell < cell_group; ++cell) {
        const int4 eight = __ldg(rows + cell * groups + group);
        for (int own = 0; own < labellings_per_thread; ++own) {
          const int low = static_cast<int>(labels[own].x);
          const int high = static_cast<int>(labels[own].y);
          int& sum = sums[own][cell];
          sum = __dp2a_hi(eight.y, low, __dp2a_lo(eight.x, low, sum));
          sum = __dp2a_hi(eight.w, high, __dp2a_lo(eight.z, high, sum));
        }
      }
    }
    for (int own = 0; own < labellings_per_thread; ++own) {
      for (const int sum : sums[own]) {
        squares[own] += static_cast<long long>(sum) * sum;
        peaks[own] = max(peaks[own], abs(sum));
      }
    }
  }
  for (int own = 0; own < labellings_per_thread; ++own) {
    if (labellings[own] >= plan.labellings) return;
    atomicAdd(&plan.squares[labellings[own]], squares[own]);
    atomicMax(&plan.peaks[labellings[own]], static_cast<Total>(peaks[own]));
  }
}

__global__ void sum_extremity(Plan plan, const std::int16_t* ranks, int cells) {
  for (int member = static_cast<int>(threadIdx.x); member < plan.pooled; member += blockDim.x) {
    Total distance = 0;
    for (int cell = static_cast<int>(blockIdx.x); cell < cells; cell += gridDim.x)
      distance += abs(ranks[cell * plan.padded_pool + member]);
    atomicAdd(&plan.extremity[member], distance);
  }
}

template <class Value>
__global__ void __launch_bounds__(block_threads) kolmogorov_smirnov(Plan plan, Chunk<Value> chunk) {
  const Sorted<Value> sorted = warp_memory<Value>(plan);
  Total usable = 0;
  for (int cell = first_cell_of_warp(); cell < chunk.cells; cell += warps_in_grid()) {
    CellResult result{NAN, 0, 0, 0};
    if (load_cell(plan, chunk.values + cell, chunk.stride, sorted)) {
      sort_cell(plan, sorted);
      count_before(plan, sorted, plan.reference);
      int distance = 0;
      for (int place = lane(); place < plan.members; place += warp_size) {
        if (sorted.sizes[place] > 0)
          distance = max(distance, abs(sorted.counted[place] * plan.pooled - place * plan.reference));
      }
      for (int step = warp_size / 2; step > 0; step /= 2)
        distance = max(distance, __shfl_xor_sync(whole_warp, distance, step));
      result.statistic = static_cast<float>(distance);
      ++usable;
    }
    if (lane() == 0) chunk.results[cell] = result;
  }
  if (lane() == 0) atomicAdd(plan.cells, usable);
}

template <class Value>
__global__ void z_scores(Plan plan, Chunk<Value> chunk) {
  for (int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); cell < chunk.cells;
       cell += gridDim.x * blockDim.x) {
    const CellResult result =
        z_score_cell(chunk.values + cell, chunk.stride, plan.reference, plan.candidate, plan.z_limit,
                     [&plan](std::size_t run) { atomicAdd(&plan.candidate_totals[run], 1); });
    chunk.results[cell] = result;
    if (!isnan(result.statistic)) atomicAdd(plan.cells, 1);
  }
}

}  // namespace ensign::cell_kernels
