#include <algorithm>
#include <array>
#include <cstring>

#include "compute/cuda.cuh"
#include "compute/parallel.hpp"
#include "scoring/kernels/ensemble_gpu.hpp"
#include "scoring/kernels/ensemble_lanes.hpp"

namespace ensign {
namespace {

constexpr unsigned threads_per_block = 128;

// A thread sorts its cell's members in a column of `sorted`, so that neighbours touch adjacent words.
template <class Value>
__global__ void score_tile(const Value* values, const double* truth, std::size_t members, std::size_t count,
                           const Comparator* network, std::size_t steps, double* sorted,
                           EnsembleCell* cells) {
  const std::size_t cell = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (cell >= count) return;
  for (std::size_t member = 0; member < members; ++member) {
    sorted[member * count + cell] = values[member * count + cell];
  }
  EnsembleLanes<1>{sorted + cell, count, members}.score(truth + cell, network, steps, cells + cell, 1);
}

// One tile on its way through the GPU. Its input is the truth as doubles, then member after member.
struct Tile {
  Tile() = default;
  Tile(std::size_t cells, std::size_t members)
      : staged(cells * (members + 1)),
        results(cells),
        input(cells * (members + 1)),
        sorted(cells * members),
        output(cells) {}

  void collect() {
    stream.wait();
    std::copy_n(results.data(), destination.size(), destination.data());
    destination = {};
  }

  PinnedBuffer<double> staged;
  PinnedBuffer<EnsembleCell> results;
  DeviceBuffer<double> input;
  DeviceBuffer<double> sorted;
  DeviceBuffer<EnsembleCell> output;
  CudaStream stream;
  std::span<EnsembleCell> destination;
};

class TiledScorer {
 public:
  TiledScorer(std::size_t members, std::size_t tile_bytes)
      : members_(members),
        tile_cells_(std::max<std::size_t>(threads_per_block, tile_bytes / sizeof(double) / members)),
        network_(sorting_network(members)) {
    for (Tile& tile : tiles_) tile = Tile(tile_cells_, members);
  }

  [[nodiscard]] std::size_t members() const { return members_; }

  void score(std::span<const LevelView> members, LevelView truth, std::span<EnsembleCell> cells) {
    for (std::size_t first = 0; first < cells.size(); first += tile_cells_) {
      Tile& tile = tiles_[first / tile_cells_ % tiles_.size()];
      tile.collect();
      tile.destination = cells.subspan(first, std::min(tile_cells_, cells.size() - first));
      if (members.front().floats != nullptr) {
        send(tile, members, &LevelView::floats, truth, first);
      } else {
        send(tile, members, &LevelView::doubles, truth, first);
      }
    }
    for (Tile& tile : tiles_) tile.collect();
  }

 private:
  template <class Value>
  void send(Tile& tile, std::span<const LevelView> members, const Value* LevelView::*values, LevelView truth,
            std::size_t first) {
    const std::size_t count = tile.destination.size();
    double* staged = tile.staged.data();
    for (std::size_t cell = 0; cell < count; ++cell) staged[cell] = truth[first + cell];
    parallel_for(members_, [&](std::size_t member) {
      std::memcpy(reinterpret_cast<Value*>(staged + count) + member * count, members[member].*values + first,
                  count * sizeof(Value));
    });
    const std::size_t words =
        count + (members_ * count * sizeof(Value) + sizeof(double) - 1) / sizeof(double);
    tile.stream.copy(tile.input.data(), staged, words);
    const auto blocks = static_cast<unsigned>((count + threads_per_block - 1) / threads_per_block);
    score_tile<<<blocks, threads_per_block, 0, tile.stream.get()>>>(
        reinterpret_cast<const Value*>(tile.input.data() + count), tile.input.data(), members_, count,
        network_.data(), network_.size(), tile.sorted.data(), tile.output.data());
    check_launch();
    tile.stream.copy(tile.results.data(), tile.output.data(), count);
  }

  std::size_t members_;
  std::size_t tile_cells_;
  DeviceBuffer<Comparator> network_;
  std::array<Tile, 3> tiles_;
};

}  // namespace

EnsembleScorer gpu_ensemble_scorer(int gpu, std::size_t tile_bytes) {
  return [gpu, tile_bytes, scorer = std::shared_ptr<TiledScorer>()](
             std::span<const LevelView> members, LevelView truth, std::span<EnsembleCell> cells) mutable {
    use_gpu(gpu);
    if (!scorer || scorer->members() != members.size()) {
      scorer.reset();
      scorer = std::make_shared<TiledScorer>(members.size(), tile_bytes);
    }
    scorer->score(members, truth, cells);
  };
}

}  // namespace ensign
