#include "scoring/kernels/error_sums.hpp"

#include <cstring>

#include "compute/instruction_set.hpp"

namespace ensign {
namespace {

// Cell i of a run is summed in lane i % 8. A narrower register takes the lanes in several passes.
constexpr std::size_t error_lanes = 8;
// The baseline shares the truth's three terms, and has five of its own after the forecast's.
constexpr std::size_t forecast_terms = std::tuple_size_v<ErrorSums>;
constexpr std::array<std::size_t, forecast_terms> baseline_terms{8, 9, 10, 3, 4, 5, 11, 12};
constexpr std::size_t all_terms = forecast_terms + 5;
using ZoneLanes = std::array<std::array<double, error_lanes>, all_terms>;

template <class Value, std::size_t width>
using Register [[gnu::vector_size(width * sizeof(Value))]] = Value;

template <std::size_t width, bool has_baseline>
struct ErrorKernel {
  static constexpr std::size_t terms = has_baseline ? all_terms : forecast_terms;
  using Doubles = Register<double, width>;
  using Bits = Register<std::int64_t, width>;

  struct Cells {
    Doubles forecast, truth, climatology, baseline, weight;
  };

  // Registers go by reference: by value their calling convention would depend on the instruction set.
  static void load(const LevelView& field, std::size_t cell, Doubles& values) {
    if (field.floats != nullptr) [[likely]] {
      for (std::size_t lane = 0; lane < width; ++lane) values[lane] = field.floats[cell + lane];
    } else if (field.doubles != nullptr) {
      std::memcpy(&values, field.doubles + cell, sizeof values);
    } else {
      values = Doubles{};
    }
  }

  // The lanes from `count` on are zero, which adds nothing to any sum.
  static void load_part(const LevelView& field, std::size_t cell, std::size_t count, Doubles& values) {
    static constexpr std::array<std::int64_t, 2 * error_lanes> ones_then_zeros{-1, -1, -1, -1,
                                                                               -1, -1, -1, -1};
    if (cell + width <= field.size) {
      Bits kept;
      std::memcpy(&kept, &ones_then_zeros[error_lanes - count], sizeof kept);
      load(field, cell, values);
      values = Doubles(Bits(values) & kept);
    } else {
      for (std::size_t lane = 0; lane < width; ++lane) values[lane] = lane < count ? field[cell + lane] : 0;
    }
  }

  template <bool weighted>
  static void add_cells(const Cells& cells, Doubles (&sums)[terms]) {
    const auto add = [&](std::size_t term, const Doubles& value) {
      sums[term] += weighted ? cells.weight * value : value;
    };
    const auto add_moments = [&](std::size_t first_term, const Doubles& value) {
      add(first_term, value);
      add(first_term + 1, Doubles(Bits(value) & INT64_MAX));
      add(first_term + 2, value * value);
    };
    const Doubles a = cells.truth - cells.climatology;
    const auto add_forecast = [&](const Doubles& forecast, std::size_t error_term, std::size_t anomaly_term) {
      add_moments(error_term, forecast - cells.truth);
      const Doubles b = forecast - cells.climatology;
      add(anomaly_term, b * b);
      add(anomaly_term + 1, a * b);
    };
    add_moments(3, a);
    add_forecast(cells.forecast, 0, 6);
    if constexpr (has_baseline) add_forecast(cells.baseline, baseline_terms[0], baseline_terms[6]);
  }

  template <bool weighted>
  static void add_run(ComparedFields fields, LevelView weights, const CellRun& run, ZoneLanes& zone) {
    const std::size_t end = run.first + run.count;
    const double shared_weight = weighted ? 1 : weights[run.first];
    for (std::size_t lane = 0; lane < error_lanes && lane < run.count; lane += width) {
      Doubles sums[terms] = {};
      const auto add_loaded = [&](const auto& load_from) {
        Cells cells{};
        load_from(fields.forecast, cells.forecast);
        load_from(fields.truth, cells.truth);
        load_from(fields.climatology, cells.climatology);
        if (has_baseline) load_from(fields.baseline, cells.baseline);
        if (weighted) load_from(weights, cells.weight);
        add_cells<weighted>(cells, sums);
      };
      std::size_t cell = run.first + lane;
      for (; cell + width <= end; cell += error_lanes)
        add_loaded([&](const LevelView& field, Doubles& values) { load(field, cell, values); });
      if (cell < end)
        add_loaded(
            [&](const LevelView& field, Doubles& values) { load_part(field, cell, end - cell, values); });
#pragma GCC unroll 13
      for (std::size_t term = 0; term < terms; ++term) {
        Doubles total;
        std::memcpy(&total, &zone[term][lane], sizeof total);
        total += sums[term] * shared_weight;
        std::memcpy(&zone[term][lane], &total, sizeof total);
      }
    }
  }

  static void add_runs(const ComparedFields& fields, LevelView weights, std::span<const CellRun> runs,
                       std::vector<ZoneLanes>& zones) {
    for (const CellRun& run : runs) {
      if (run.equal_weights) {
        add_run<false>(fields, weights, run, zones[run.zone]);
      } else {
        add_run<true>(fields, weights, run, zones[run.zone]);
      }
    }
  }
};

template <bool has_baseline>
void add_to_lanes(const ComparedFields& fields, LevelView weights, std::span<const CellRun> runs,
                  std::vector<ZoneLanes>& lanes) {
  switch (instruction_set()) {
#ifdef __x86_64__
    case InstructionSet::avx512:
      return compiled_for_avx512(
          [&] { ErrorKernel<8, has_baseline>::add_runs(fields, weights, runs, lanes); });
    case InstructionSet::avx2:
      return compiled_for_avx2([&] { ErrorKernel<4, has_baseline>::add_runs(fields, weights, runs, lanes); });
#endif
    default: ErrorKernel<2, has_baseline>::add_runs(fields, weights, runs, lanes);
  }
}

}  // namespace

ZoneSums error_sums(const ComparedFields& fields, std::span<const double> weights,
                    std::span<const CellRun> runs, std::size_t zones) {
  const bool has_baseline = fields.baseline.size > 0;
  std::vector<ZoneLanes> lanes(zones);
  (has_baseline ? add_to_lanes<true> : add_to_lanes<false>)(fields, weights, runs, lanes);
  ZoneSums sums{std::vector<ErrorSums>(zones), std::vector<ErrorSums>(has_baseline ? zones : 0)};
  for (std::size_t zone = 0; zone < zones; ++zone) {
    for (std::size_t term = 0; term < forecast_terms; ++term) {
      for (const double lane : lanes[zone][term]) sums.forecast[zone][term] += lane;
      if (!has_baseline) continue;
      for (const double lane : lanes[zone][baseline_terms[term]]) sums.baseline[zone][term] += lane;
    }
  }
  return sums;
}

}  // namespace ensign
