#include <algorithm>
#include <array>

#include "cells/cell_counter.hpp"
#include "cells/cuda_kernels.cuh"
#include "compute/cuda.cuh"

namespace ensign {
namespace {

using namespace cell_kernels;

std::size_t rounded_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}

std::vector<std::uint8_t> label_bytes(const CellPlan& plan) {
  std::vector<std::uint8_t> labels(rounded_up(plan.pooled, rank_group) * plan.labellings);
  for (std::size_t index = 0; index < plan.labelled.size(); ++index) {
    const std::size_t member = plan.labelled[index];
    labels[(member / rank_group * plan.labellings + index / plan.candidate) * rank_group +
           member % rank_group] = 1;
  }
  return labels;
}

/// The lists of a CellCounts, in the order in which they lie on the GPU after its number of cells.
std::array<std::vector<std::uint64_t>*, 5> lists_of(CellCounts& counts) {
  return {&counts.candidate, &counts.control, &counts.squares, &counts.peaks, &counts.extremity};
}

/// Sends a tile through the GPU in chunks, on several streams, so that one is copied while others are
/// counted.
class CudaCellCounter : public CellCounter {
 public:
  explicit CudaCellCounter(const CellPlan& plan)
      : plan_(plan),
        chunk_cells_(rounded_up(chunk_values / plan.members(), block_threads)),
        picks_(plan.picks),
        least_ties_(plan.least_ties),
        labels_(label_bytes(plan)),
        totals_(1 + plan.trials() + plan.subsamples + 2 * plan.labellings + plan.pooled),
        on_gpu_(plan_on_gpu()) {
    for (Lane& lane : lanes_) {
      lane.values = DeviceBuffer<double>(chunk_cells_ * plan.members());
      lane.results = DeviceBuffer<CellResult>(chunk_cells_);
      lane.ranks = DeviceBuffer<std::int16_t>(chunk_cells_ * on_gpu_.padded_pool);
    }
    int device = 0;
    check_cuda(cudaGetDevice(&device), "find the GPU");
    check_cuda(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, device), "query the GPU");
  }

  CellCounts count(const Tile<float>& tile) override { return count_in_chunks(tile); }
  CellCounts count(const Tile<double>& tile) override { return count_in_chunks(tile); }
  [[nodiscard]] std::span<const CellResult> results() const override { return {results_.data(), cells_}; }

 private:
  static constexpr std::size_t chunk_values = 5'000'000;

  struct Lane {
    CudaStream stream;
    DeviceBuffer<double> values;
    DeviceBuffer<CellResult> results;
    DeviceBuffer<std::int16_t> ranks;
  };

  Plan plan_on_gpu() {
    const auto number = [](std::size_t count) { return static_cast<int>(count); };
    Plan plan{.reference = number(plan_.reference),
              .candidate = number(plan_.candidate),
              .members = number(plan_.members()),
              .pooled = number(plan_.pooled),
              .padded_pool = number(rounded_up(plan_.pooled, rank_group)),
              .subsamples = number(plan_.subsamples),
              .middle = number(plan_.subsample_size * plan_.subsample_size),
              .untied_critical = number(plan_.untied_critical),
              .labellings = number(plan_.labellings),
              .z_limit = plan_.z_limit,
              .picks = reinterpret_cast<const uint2*>(picks_.data()),
              .least_ties = least_ties_.data(),
              .labels = reinterpret_cast<const uint2*>(labels_.data()),
              .cells = totals_.data()};
    plan.candidate_totals = plan.cells + 1;
    plan.control_totals = plan.candidate_totals + plan_.trials();
    plan.squares = plan.control_totals + plan_.subsamples;
    plan.peaks = plan.squares + plan_.labellings;
    plan.extremity = plan.peaks + plan_.labellings;
    return plan;
  }

  void* reserve(std::size_t cells, std::size_t row_bytes) override {
    cells_ = cells;
    if (results_.size() < cells) results_ = PinnedBuffer<CellResult>(cells);
    if (memory_.size() < row_bytes * plan_.members()) {
      memory_ = PinnedBuffer<std::byte>();
      memory_ = PinnedBuffer<std::byte>(row_bytes * plan_.members());
    }
    return memory_.data();
  }

  template <class Value>
  void launch(const Chunk<Value>& chunk, cudaStream_t stream) const {
    constexpr int shared_limit = 48 * 1024;
    const int bytes = Sorted<Value>::bytes(on_gpu_.members);
    const int warps = std::min(block_threads / warp_size, shared_limit / bytes);
    const int blocks = std::min(4 * processors_, chunk.cells / warps + 1);
    if (plan_.test == CellTest::z_score) {
      z_scores<<<blocks, block_threads, 0, stream>>>(on_gpu_, chunk);
    } else if (plan_.test == CellTest::kolmogorov_smirnov) {
      kolmogorov_smirnov<<<blocks, warps * warp_size, warps * bytes, stream>>>(on_gpu_, chunk);
    } else {
      const std::size_t rank_bytes =
          rounded_up(chunk.cells, cell_group) * on_gpu_.padded_pool * sizeof(std::int16_t);
      check_cuda(cudaMemsetAsync(chunk.ranks, 0, rank_bytes, stream), "clear GPU memory");
      for (int batch = 0; batch < static_cast<int>(plan_.batches()); ++batch) {
        mann_whitney<<<blocks, warps * warp_size, warps * bytes, stream>>>(on_gpu_, chunk, batch);
      }
      const dim3 grid(2 * processors_,
                      (on_gpu_.labellings - 1) / (block_threads * labellings_per_thread) + 1);
      sum_labellings<<<grid, block_threads, 0, stream>>>(on_gpu_, chunk.ranks, chunk.cells);
      sum_extremity<<<blocks, block_threads / 2, 0, stream>>>(on_gpu_, chunk.ranks, chunk.cells);
    }
    check_launch();
  }

  template <class Value>
  CellCounts count_in_chunks(const Tile<Value>& tile) {
    check_cuda(cudaMemsetAsync(totals_.data(), 0, totals_.bytes(), lanes_[0].stream.get()),
               "clear GPU memory");
    lanes_[0].stream.wait();
    for (std::size_t first = 0; first < tile.cells; first += chunk_cells_) {
      Lane& lane = lanes_[first / chunk_cells_ % lanes_.size()];
      const std::size_t cells = std::min(chunk_cells_, tile.cells - first);
      auto* values = reinterpret_cast<Value*>(lane.values.data());
      check_cuda(cudaMemcpy2DAsync(values, chunk_cells_ * sizeof(Value), tile.values + first,
                                   tile.stride * sizeof(Value), cells * sizeof(Value), plan_.members(),
                                   cudaMemcpyHostToDevice, lane.stream.get()),
                 "copy to the GPU");
      launch(Chunk<Value>{values, static_cast<int>(cells), static_cast<int>(chunk_cells_),
                          lane.results.data(), lane.ranks.data()},
             lane.stream.get());
      lane.stream.copy(results_.data() + first, lane.results.data(), cells);
    }
    for (const Lane& lane : lanes_) lane.stream.wait();

    const std::vector<Total> totals = totals_.download();
    auto next = totals.begin();
    CellCounts counts(plan_);
    counts.cells = *next++;
    for (std::vector<std::uint64_t>* list : lists_of(counts)) {
      for (std::uint64_t& total : *list) total = *next++;
    }
    return counts;
  }

  const CellPlan& plan_;
  std::size_t chunk_cells_;
  DeviceBuffer<std::uint16_t> picks_;
  DeviceBuffer<std::uint32_t> least_ties_;
  DeviceBuffer<std::uint8_t> labels_;
  DeviceBuffer<Total> totals_;
  Plan on_gpu_;
  int processors_ = 0;
  std::array<Lane, 4> lanes_;
  PinnedBuffer<std::byte> memory_;
  PinnedBuffer<CellResult> results_;
  std::size_t cells_ = 0;
};

}  // namespace

std::unique_ptr<CellCounter> cuda_cell_counter(const CellPlan& plan, int gpu) {
  use_gpu(gpu);
  return std::make_unique<CudaCellCounter>(plan);
}

}  // namespace ensign
