#include <ensign.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "compute/gpu.hpp"
#include "compute/instruction_set.hpp"
#include "data/field_view.hpp"
#include "features/recording.hpp"
#include "support/catch.hpp"
#include "support/gpu_array.hpp"
#include "support/scratch.hpp"
#include "system/files.hpp"

using namespace ensign;

namespace {

constexpr std::size_t test_rows = 50;
constexpr std::size_t test_columns = 301;
constexpr std::size_t test_cells = test_rows * test_columns;
constexpr std::size_t test_levels = 5;

/// The regular grid's last column repeats its first, and some listed cells have no area.
GridCoordinates test_grid(bool is_regular) {
  GridCoordinates grid;
  Random random(3);
  for (std::size_t at = 0; at < (is_regular ? test_rows : test_cells); ++at)
    grid.latitudes.push_back(is_regular ? 3.5 * static_cast<double>(at) - 86 : 90 * random.symmetric());
  for (std::size_t at = 0; at < (is_regular ? test_columns : test_cells); ++at)
    grid.longitudes.push_back(is_regular ? 1.2 * static_cast<double>(at) : 180 * random.symmetric());
  for (std::size_t at = 0; !is_regular && at < test_cells; ++at)
    grid.areas.push_back(at % 97 == 0 ? 0 : 2 + random.symmetric());
  return grid;
}

/// Multiples of 1/8 below 16, which every type holds exactly. Level 1 has a mask, level 3 an Inf, and level 4
/// nothing but NaN.
double test_value(std::size_t cell, std::size_t level) {
  if (level == 4 || (level == 1 && cell % 7 == 0 && cell < 9000)) return NAN;
  return level == 3 && cell == 77 ? INFINITY : static_cast<double>(Random(level).bits_at(cell) % 200) / 8 - 9;
}

/// The sums that are taken from files, which share no loop with the recorder's.
void check_as_from_files(const RecordedRun& run, const GridCoordinates& given) {
  const Grid grid = given.areas.empty() ? rectilinear_grid(given.latitudes, given.longitudes)
                                        : Grid{.kind = GridKind::unstructured,
                                               .cells = test_cells,
                                               .cell_latitudes = given.latitudes,
                                               .cell_longitudes = given.longitudes,
                                               .weights = given.areas};
  const LevelNeeds needs{.checksum = true, .sketch = true, .digest = true};
  const GridWeights weights(grid, true, needs);
  CHECK(run.content().grid.fingerprint.projections == weights.fingerprint.projections);
  std::vector<double> values(test_cells);
  for (std::size_t level = 0; level < test_levels; ++level) {
    for (std::size_t cell = 0; cell < test_cells; ++cell) values[cell] = test_value(cell, level);
    const LevelSummary expected = summarise_level(values, weights, needs);
    const LevelSummary& found = run.content().levels.at("t").at(level);
    CHECK(std::tie(found.checksum, found.mask, found.missing, found.infinite) ==
          std::tie(expected.checksum, expected.mask, expected.missing, expected.infinite));
    CHECK(found.whole.share == Approx(expected.whole.share).epsilon(1e-14));
    CHECK(found.whole.magnitude == Approx(expected.whole.magnitude).epsilon(1e-13));
    CHECK(found.digest->mean_square == Approx(expected.digest->mean_square).epsilon(1e-13));
    const Digest errors = difference(found.digest->sums, expected.digest->sums);
    CHECK(std::abs(errors[0]) < 1e-14);
    CHECK(std::ranges::all_of(errors, [](double error) { return std::abs(error) < 1e-12; }));
  }
}

std::string bytes_of(double value, FieldView::Type type) {
  const auto bits = with_bits_of<std::uint32_t>(static_cast<float>(value));
  if (type == FieldView::Type::f64) return packed(value);
  if (type == FieldView::Type::f32) return packed(bits);
  if (type == FieldView::Type::bf16) return packed(static_cast<std::uint16_t>(bits >> 16U));
  const std::uint32_t exponent = value == 0 ? 0 : std::isfinite(value) ? ((bits >> 23U) & 0xffU) - 112 : 31;
  return packed(
      static_cast<std::uint16_t>(((bits >> 31U) << 15U) | (exponent << 10U) | ((bits >> 13U) & 0x3ffU)));
}

/// One rank's arrays, in blocks of `block` slots, with halos that hold Inf.
std::string in_blocks(const std::vector<std::int64_t>& index, std::size_t block, FieldView::Type type) {
  std::string bytes;
  for (std::size_t first = 0; first < index.size(); first += block) {
    for (std::size_t level = 0; level < test_levels; ++level) {
      for (const std::int64_t cell : std::span(index).subspan(first, block))
        bytes += bytes_of(cell < 0 ? INFINITY : test_value(cell, level), type);
    }
  }
  return bytes;
}

/// Threads that stand for MPI's ranks.
class ThreadRanks {
 public:
  /// Returns each rank's message from the close, or nothing.
  static std::vector<std::string> record(int count, const std::string& path,
                                         const std::function<void(ensign_recorder, int)>& model) {
    ThreadRanks shared;
    std::vector<std::string> messages(count);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int rank = 0; rank < count; ++rank) {
      threads.emplace_back([&, rank] {
        End end{&shared, rank};
        const ensign_ranks ranks{rank, count, &end, send, receive, nullptr};
        ensign_recorder recorder;
        ensign_open_shared(&recorder, path.c_str(), &ranks);
        model(recorder, rank);
        if (ensign_close(recorder) != ENSIGN_OK) messages[rank] = ensign_message();
      });
    }
    threads.clear();
    return messages;
  }

 private:
  struct End {
    ThreadRanks* shared;
    int rank;
  };

  static int send(void* context, const void* bytes, std::size_t size, int to) {
    const End& end = *static_cast<End*>(context);
    const std::scoped_lock lock(end.shared->mutex_);
    end.shared->queues_[{end.rank, to}].emplace_back(static_cast<const char*>(bytes), size);
    end.shared->arrived_.notify_all();
    return 0;
  }

  static int receive(void* context, void* bytes, std::size_t size, int from) {
    const End& end = *static_cast<End*>(context);
    std::unique_lock lock(end.shared->mutex_);
    auto& queue = end.shared->queues_[{from, end.rank}];
    end.shared->arrived_.wait(lock, [&] { return !queue.empty(); });
    queue.front().copy(static_cast<char*>(bytes), size);
    queue.pop_front();
    return 0;
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::map<std::pair<int, int>, std::deque<std::string>> queues_;
};

void describe_cells(ensign_recorder recorder, const GridCoordinates& grid,
                    const std::vector<std::int64_t>& index) {
  ensign_own_cells(recorder, index.size(), index.data(), test_cells);
  if (grid.areas.empty())
    return static_cast<void>(ensign_regular_grid(recorder, test_rows, grid.latitudes.data(), test_columns,
                                                 grid.longitudes.data()));
  const auto own = [&](const std::vector<double>& values) {
    std::vector<double> picked(index.size());
    std::ranges::transform(index, picked.begin(),
                           [&](std::int64_t cell) { return cell < 0 ? NAN : values[cell]; });
    return picked;
  };
  ensign_cell_grid(recorder, index.size(), own(grid.latitudes).data(), own(grid.longitudes).data(),
                   own(grid.areas).data());
}

/// Stretches of 100 cells are dealt out in turn, each with a halo cell after it, and padded to whole blocks
/// of 16.
std::vector<std::int64_t> dealt_cells(int rank, int count) {
  std::vector<std::int64_t> index;
  for (std::int64_t cell = 0; cell < static_cast<std::int64_t>(test_cells); ++cell) {
    if (cell / 100 % count != rank) continue;
    index.push_back(cell);
    if (cell % 100 == 99) index.push_back(-1);
  }
  index.resize((index.size() + 15) / 16 * 16, -1);
  return index;
}

void check_layouts(bool on_gpu) {
  const Scratch scratch;
  const std::string path = scratch / "run.digest";
  for (const bool is_regular : {true, false}) {
    const GridCoordinates grid = test_grid(is_regular);
    for (const auto& layout : {std::tuple(1, 0, ENSIGN_F64),
                               {1, 0, ENSIGN_F16},
                               {2, 1, ENSIGN_F32},
                               {3, 16, ENSIGN_BF16},
                               {4, 0, ENSIGN_F32}}) {
      const int count = std::get<0>(layout);
      const auto block = static_cast<std::size_t>(std::get<1>(layout));
      const int type = std::get<2>(layout);
      CAPTURE(is_regular, count, block, type);
      const auto messages = ThreadRanks::record(count, path, [&](ensign_recorder recorder, int rank) {
        const auto index = dealt_cells(rank, count);
        describe_cells(recorder, grid, index);
        const std::string bytes = in_blocks(index, block == 0 ? index.size() : block,
                                            static_cast<FieldView::Type>(type - ENSIGN_F64));
        const GpuArray copy(on_gpu ? bytes : "");
        const ensign_field field{
            on_gpu ? copy.data() : bytes.data(), type, index.size(), test_levels, block, "K", on_gpu ? 1 : 0};
        ensign_add(recorder, "t", 1, &field);
      });
      REQUIRE(messages.front().empty());
      check_as_from_files(RecordedRun::load(path), grid);
    }
  }
}

}  // namespace

TEST_CASE(
    "any layout, type and decomposition gives the checksum of the whole field, and its digest to rounding") {
  for (const InstructionSet set : available_instruction_sets()) {
    use_instruction_set(set);
    if (set != InstructionSet::avx2 || set == available_instruction_sets().back()) check_layouts(false);
  }
}

TEST_CASE("the GPU records every layout as files give it, and perturbs with the CPU's bits") {
  SKIP_UNLESS(gpu_count() > 0, "needs a GPU");
  check_layouts(true);
  std::vector<float> values(2 * test_cells, 280);
  const GpuArray copy({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  FieldView on_gpu(copy.data(), FieldView::Type::f32, test_cells, 2);
  on_gpu.on_gpu = true;
  std::vector<std::int64_t> index(test_cells);
  std::iota(index.rbegin(), index.rend(), -5);
  for (const FieldView& field : {on_gpu, FieldView(values.data(), test_cells, 2)})
    perturb_field(field, "t", 7, 1e-3, index, test_cells);
  std::vector<double> found(test_cells);
  read_level(on_gpu, 1, found);
  CHECK(std::ranges::equal(found, std::span(values).subspan(test_cells)));
  on_gpu.data = values.data();
  CHECK_THROWS_WITH(read_level(on_gpu, 0, found), Says("host's memory"));
}

TEST_CASE("every rank hears of a cell that is missing or counted twice, or of a field that one lacks") {
  const Scratch scratch;
  const GridCoordinates grid = test_grid(GENERATE(true, false));
  const auto check_all_say =
      [&](const std::string& words,
          const std::function<void(std::vector<std::int64_t>&, ensign_field&, const char*&)>& spoil) {
        const auto messages =
            ThreadRanks::record(3, scratch / "run.digest", [&](ensign_recorder recorder, int rank) {
              auto index = dealt_cells(rank, 3);
              const std::vector<float> values(index.size());
              ensign_field field{values.data(), ENSIGN_F32, values.size()};
              const char* name = "t";
              if (rank == 2) spoil(index, field, name);
              describe_cells(recorder, grid, index);
              ensign_add(recorder, name, 1, &field);
            });
        for (const std::string& message : messages) CHECK_THAT(message, Says(words));
        CHECK(!std::filesystem::exists(scratch / "run.digest"));
      };
  check_all_say("no rank owns 1 cell, of which the first is 200",
                [](auto& index, auto&, auto&) { index[0] = -1; });
  check_all_say("cell 5, counting from 0, is counted twice",
                [](auto& index, auto&, auto&) { index[100] = 5; });
  check_all_say("rank 2 lacks t", [](auto&, auto&, auto& name) { name = "q"; });
  check_all_say("t has 1 levels of 7 cells", [](auto&, auto& field, auto&) { field.cells = 7; });
}

TEST_CASE("the C recorder refuses bad calls, remembers the first, and leaves no file") {
  const Scratch scratch;
  const std::string path = scratch / "run.digest";
  const std::array<double, 2> values{-45, 45};
  const ensign_field field{values.data(), ENSIGN_F64, 2};
  ensign_recorder recorder;
  const auto record = [&](int times) {
    REQUIRE(ensign_open(&recorder, path.c_str()) == ENSIGN_OK);
    CHECK(!std::filesystem::exists(path));
    REQUIRE(ensign_regular_grid(recorder, 2, values.data(), 1, values.data()) == ENSIGN_OK);
    for (int time = 0; time < times; ++time)
      CHECK(ensign_add(recorder, "t", 1, &field) == (time == 0 ? ENSIGN_OK : ENSIGN_ERROR));
    return ensign_close(recorder);
  };
  REQUIRE(record(1) == ENSIGN_OK);
  const std::string whole = read_bytes(path);
  CHECK(record(2) == ENSIGN_ERROR);
  CHECK_THAT(ensign_message(), Says("t is added twice at step 1"));
  CHECK(!std::filesystem::exists(path));
  CHECK(ensign_add(recorder, "t", 2, &field) == ENSIGN_ERROR);
  CHECK_THAT(ensign_message(), Says("it is closed"));
  CHECK(ensign_close(recorder) == ENSIGN_ERROR);
  CHECK(ensign_open(nullptr, "x") == ENSIGN_ERROR);

  CHECK(ensign_open(&recorder, scratch.write("precious.nc", "CDF").c_str()) == ENSIGN_ERROR);
  CHECK(ensign_close(recorder) == ENSIGN_ERROR);
  CHECK(scratch.read("precious.nc") == "CDF");
  CHECK_THROWS_WITH(RecordedRun::load(scratch.write("cut", whole.substr(0, whole.size() - 1))),
                    Says("cut short"));
  CHECK_THROWS_WITH(RecordedRun::load(scratch.write("newer", std::string(whole).replace(16, 1, "\2"))),
                    Says("Upgrade ensign"));
}

TEST_CASE("half precision is widened exactly, subnormals too") {
  CHECK(widened(Half{0x0001}) == 0x1p-24);
  CHECK(widened(Half{0xfbff}) == -65504);
  CHECK(widened(Half{0x7c00}) == INFINITY);
}
