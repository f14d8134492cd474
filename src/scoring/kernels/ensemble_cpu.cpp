#include <algorithm>

#include "compute/instruction_set.hpp"
#include "compute/parallel.hpp"
#include "scoring/kernels/ensemble_lanes.hpp"

namespace ensign {
namespace {

constexpr std::size_t cells_at_once = 32;
constexpr std::size_t cells_per_task = 256 * cells_at_once;

template <class Value>
void widen(std::span<const Value> field, std::size_t first, std::size_t count, double* values) {
  // A core cannot follow as many streams as there are members by itself.
  const std::size_t end = std::min(field.size(), first + 2 * count);
  for (std::size_t next = first + count; next < end; next += 64 / sizeof(Value))
    __builtin_prefetch(&field[next]);
  std::copy_n(&field[first], count, values);
}

void widen(LevelView field, std::size_t first, std::size_t count, double* values) {
  if (field.floats != nullptr) {
    widen(std::span(field.floats, field.size), first, count, values);
  } else {
    widen(std::span(field.doubles, field.size), first, count, values);
  }
}

}  // namespace

void score_ensemble_cpu(std::span<const LevelView> members, LevelView truth, std::span<EnsembleCell> cells) {
  const std::vector<Comparator> network = sorting_network(members.size());
  parallel_for((cells.size() + cells_per_task - 1) / cells_per_task, [&](std::size_t task) {
    std::vector<double> storage((members.size() + 2) * cells_at_once);
    // Aligned, or each store of the sort would straddle two cache lines.
    double* values =
        storage.data() + (0 - reinterpret_cast<std::uintptr_t>(storage.data())) % 64 / sizeof(double);
    double* truths = &values[members.size() * cells_at_once];
    const EnsembleLanes<cells_at_once> lanes{values, cells_at_once, members.size()};
    const std::size_t end = std::min(cells.size(), (task + 1) * cells_per_task);
    vectorised([&] {
      for (std::size_t first = task * cells_per_task; first < end; first += cells_at_once) {
        const std::size_t count = std::min(cells_at_once, end - first);
        for (std::size_t member = 0; member < members.size(); ++member) {
          widen(members[member], first, count, &values[member * cells_at_once]);
        }
        widen(truth, first, count, truths);
        lanes.score(truths, network.data(), network.size(), &cells[first], count);
      }
    });
  });
}

}  // namespace ensign
