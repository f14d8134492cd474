#include <algorithm>
#include <deque>
#include <vector>

#include "compute/cuda.cuh"
#include "core/error.hpp"
#include "features/gpu_sums.hpp"
#include "features/sum_kernels.cuh"

namespace ensign {
namespace {

using namespace sum_kernels;

/// For each word of LevelSums, the partial sums that add up to it.
std::vector<std::vector<unsigned>> fold_lists(const SumPlan& plan) {
  std::vector<std::vector<unsigned>> lists(level_words);
  const auto chunks = static_cast<unsigned>(plan.chunks.size());
  for (unsigned number = 0; number < chunks; ++number) {
    const auto add = [&](std::size_t word, unsigned kind) { lists[word].push_back(kind * chunks + number); };
    const SumPlan::Chunk& chunk = plan.chunks[number];
    for (unsigned kind = chunk.has_area ? magnitude : missing; kind <= checksum; ++kind)
      add(digest_sums + kind, kind);
    if (!chunk.has_area) continue;
    add(0, weighted);
    add(first_tile + chunk.bins.tile, signed_sum);
    for (unsigned bin = 0; plan.have_shares && bin < shared_bins; ++bin) add(first_band + bin, plain + bin);
    if (plan.have_shares) continue;
    add(first_band + chunk.bins.band, plain);
    add(first_sector + chunk.bins.sector, plain);
  }
  return lists;
}

unsigned blocks_of_warps(std::size_t warps) {
  return static_cast<unsigned>((warps + block_warps - 1) / block_warps);
}

class CudaSums final : public GpuSums {
 public:
  CudaSums(const SumPlan& plan, int device) : device_(device), have_shares_(plan.have_shares) {
    std::vector<KeyAndWeight> keys;
    std::vector<SlotAndBins> bins;
    for (std::size_t cell = 0; cell < plan.slots.size(); ++cell) {
      keys.push_back({plan.keys[cell], plan.weights[cell]});
      if (!have_shares_) continue;
      const CellBins& own = plan.bins[cell];
      const auto bin = [](std::size_t number) { return static_cast<std::uint8_t>(number); };
      bins.push_back({plan.slots[cell], own.band, bin((own.band + 1) % digest_bands),
                      bin(digest_bands + own.sector), bin(digest_bands + (own.sector + 1) % digest_sectors),
                      own.band_share, own.sector_share});
    }
    std::vector<unsigned> starts{0};
    std::vector<unsigned> entries;
    for (const auto& list : fold_lists(plan)) {
      entries.insert(entries.end(), list.begin(), list.end());
      starts.push_back(static_cast<unsigned>(entries.size()));
    }
    plan_ = {upload(plan.chunks), static_cast<unsigned>(plan.chunks.size()), upload(keys),
             have_shares_ ? nullptr : upload(plan.slots), have_shares_ ? upload(bins) : nullptr};
    lists_ = {upload(starts), upload(entries)};
    own_stream_.wait();
  }

  CudaSums(const CudaSums&) = delete;
  CudaSums& operator=(const CudaSums&) = delete;

  ~CudaSums() override {
    for (const Pending& pending : pending_) cudaEventSynchronize(pending.done.get());
  }

  void add(const FieldView& field) override {
    const DeviceOf device(field.data);
    if (device.number() != device_)
      reject("a field on the GPU", "it is on another GPU than the first was",
             "Use one GPU for each recorder");
    const auto stream = static_cast<cudaStream_t>(field.stream);
    const unsigned kinds = plain + (have_shares_ ? shared_bins : 1);
    const StreamBuffer<double> scratch(field.levels * kinds * plan_.chunk_count, stream);
    const Partials partials{scratch.data(), kinds, plan_.chunk_count};
    with_elements(field, [&](const auto* data) { launch(data, field, partials); });
    check_launch();
    Pending& pending = pending_.emplace_back(field.levels, stream);
    pending.words.move_to(own_stream_.get());
    fold_partials<<<blocks_of_warps(field.levels * level_words), dim3(warp_lanes, block_warps), 0, stream>>>(
        partials, lists_, field.levels, pending.words.data());
    check_launch();
    check_cuda(cudaEventRecord(pending.done.get(), stream), "queue an event");
  }

  [[nodiscard]] bool is_idle() const override {
    return std::all_of(pending_.rbegin(), pending_.rend(), [](const Pending& pending) {
      return cudaEventQuery(pending.done.get()) == cudaSuccess;
    });
  }

  std::vector<std::vector<LevelSums>> collect() override {
    std::vector<std::vector<LevelSums>> fields;
    for (const Pending& pending : pending_) {
      check_cuda(cudaEventSynchronize(pending.done.get()), "sum a field");
      auto& levels = fields.emplace_back(pending.levels);
      own_stream_.copy(reinterpret_cast<double*>(levels.data()), pending.words.data(),
                       pending.levels * level_words);
    }
    own_stream_.wait();
    pending_.clear();
    return fields;
  }

 private:
  struct Pending {
    Pending(std::size_t level_count, cudaStream_t stream)
        : levels(level_count), words(level_count * level_words, stream) {
      cudaEvent_t event = nullptr;
      check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
      done.reset(event);
    }

    std::size_t levels;
    StreamBuffer<double> words;
    std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, CudaRelease<cudaEventDestroy>> done;
  };

  template <class Value>
  const Value* upload(const std::vector<Value>& values) {
    auto* table = reinterpret_cast<Value*>(
        tables_.emplace_back(values.size() * sizeof(Value), own_stream_.get()).data());
    own_stream_.copy(table, values.data(), values.size());
    return table;
  }

  template <class Element>
  void launch(const Element* data, const FieldView& field, const Partials& partials) const {
    const auto stream = static_cast<cudaStream_t>(field.stream);
    const dim3 threads(warp_lanes, block_warps);
    constexpr unsigned depth = 4;
    if (have_shares_) {
      check_cuda(cudaFuncSetAttribute(sum_in_bins<Element>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      shared_bytes),
                 "get shared memory");
      sum_in_bins<<<blocks_of_warps(plan_.chunk_count * field.levels), threads, shared_bytes, stream>>>(
          data, field, plan_, partials);
    } else if (field.levels >= depth) {
      sum_in_registers<depth>
          <<<blocks_of_warps(plan_.chunk_count * ((field.levels + depth - 1) / depth)), threads, 0, stream>>>(
              data, field, plan_, partials);
    } else {
      sum_in_registers<1><<<blocks_of_warps(plan_.chunk_count * field.levels), threads, 0, stream>>>(
          data, field, plan_, partials);
    }
  }

  int device_;
  bool have_shares_;
  CudaStream own_stream_;  // for what must not wait for the caller's
  std::deque<StreamBuffer<std::byte>> tables_;
  DevicePlan plan_{};
  FoldLists lists_{};
  std::deque<Pending> pending_;
};

}  // namespace

std::unique_ptr<GpuSums> gpu_sums(const SumPlan& plan, const FieldView& field) {
  const DeviceOf device(field.data);
  return std::make_unique<CudaSums>(plan, device.number());
}

}  // namespace ensign
