#pragma once

#include <cstdint>

#include "cells/cell_counter.hpp"

// What the grid-cell kernels share: their arguments, and a warp's sorting of one cell.
namespace ensign::cell_kernels {

using Total = unsigned long long;  // the type that CUDA's atomics take

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffU;
constexpr int block_threads = 256;
/// The pool's ranks are read this many members, and this many cells, at a time, and padded with zeros to fit.
constexpr int rank_group = 8;
constexpr int cell_group = 16;
constexpr int labellings_per_thread = 2;

/// A CellPlan with its tables on the GPU, and the totals that the kernels add to.
struct Plan {
  int reference, candidate, members, pooled, padded_pool;
  int subsamples, middle, untied_critical, labellings;
  double z_limit;
  const uint2* picks;
  const std::uint32_t* least_ties;
  const uint2*
      labels;  // by group of members and labelling: a byte for each member, 1 if it is the candidate's
  Total *cells, *candidate_totals, *control_totals, *squares, *peaks, *extremity;
};

template <class Value>
struct Chunk {
  const Value* values;
  int cells;
  int stride;
  CellResult* results;
  std::int16_t* ranks;  // by cell and pooled member
};

/// One warp's shared memory, holding a cell's members in sorted order.
template <class Value>
struct Sorted {
  __host__ __device__ static int padded(int members) { return members / 4 * 4 + 4; }
  __host__ __device__ static int bytes(int members) {
    return padded(members) * (sizeof(Value) + 3 * sizeof(int));
  }

  __device__ Sorted(char* shared, int members)
      : values(reinterpret_cast<Value*>(shared)),
        sizes(reinterpret_cast<int*>(values + padded(members))),
        order(sizes + padded(members)),
        counted(order + padded(members)) {}

  Value* values;  // by member
  int* sizes;     // by place: how many members are equal, at the first of them, and 0 at the others
  int* order;     // by place: the member
  int* counted;   // by place: see count_before
};

__device__ inline int lane() {
  return static_cast<int>(threadIdx.x) % warp_size;
}

/// Returns whether every member is finite.
template <class Value>
__device__ bool load_cell(const Plan& plan, const Value* column, int stride, const Sorted<Value>& sorted) {
  __syncwarp();
  bool finite = true;
  for (int member = lane(); member < sorted.padded(plan.members); member += warp_size) {
    const Value value = member < plan.members ? column[static_cast<std::size_t>(member) * stride] : INFINITY;
    finite &= member >= plan.members || isfinite(value);
    sorted.values[member] = value;
    sorted.sizes[member] = 0;
  }
  __syncwarp();
  return __all_sync(whole_warp, finite);
}

/// A member's place is the number of smaller ones; equal members take the next places in any order.
/// Returns whether any are equal.
template <class Value>
__device__ bool sort_cell(const Plan& plan, const Sorted<Value>& sorted) {
  constexpr int each = 5;
  struct alignas(16) Four {
    Value values[4];
  };
  bool tied = false;
  for (int first = lane(); first < plan.members; first += each * warp_size) {
    Value own[each];
    float smaller[each] = {};  // floats add at twice the rate of integers
    for (int index = 0; index < each; ++index)
      own[index] = sorted.values[min(first + index * warp_size, plan.members)];
    for (int group = 0; group < sorted.padded(plan.members) / 4; ++group) {
      const Four others = reinterpret_cast<const Four*>(sorted.values)[group];
      for (const Value other : others.values) {
        for (int index = 0; index < each; ++index) smaller[index] += other < own[index] ? 1.0F : 0.0F;
      }
    }
    for (int index = 0; index < each; ++index) {
      if (first + index * warp_size >= plan.members) break;
      const int below = static_cast<int>(smaller[index]);
      const int earlier = atomicAdd(&sorted.sizes[below], 1);
      sorted.order[below + earlier] = first + index * warp_size;
      tied |= earlier > 0;
    }
  }
  __syncwarp();
  return __any_sync(whole_warp, tied);
}

/// Sets `counted`, up to the place after the last, to how many members numbered below `limit` come earlier.
template <class Value>
__device__ void count_before(const Plan& plan, const Sorted<Value>& sorted, int limit) {
  int seen = 0;
  for (int first = 0; first <= plan.members; first += warp_size) {
    const int place = first + lane();
    const unsigned found = __ballot_sync(whole_warp, place < plan.members && sorted.order[place] < limit);
    if (place <= plan.members) sorted.counted[place] = seen + __popc(found & ((1U << lane()) - 1));
    seen += __popc(found);
  }
  __syncwarp();
}

__device__ inline int warp_sum(int value) {
  for (int step = warp_size / 2; step > 0; step /= 2) value += __shfl_xor_sync(whole_warp, value, step);
  return value;
}

template <class Value>
__device__ Sorted<Value> warp_memory(const Plan& plan) {
  extern __shared__ __align__(16) char shared[];
  return {shared + threadIdx.x / warp_size * Sorted<Value>::bytes(plan.members), plan.members};
}

__device__ inline int first_cell_of_warp() {
  return static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) / warp_size);
}
__device__ inline int warps_in_grid() {
  return static_cast<int>(gridDim.x * blockDim.x / warp_size);
}

}  // namespace ensign::cell_kernels
