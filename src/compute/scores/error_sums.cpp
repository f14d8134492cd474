#include "compute/scores/error_sums.hpp"

#include <cstring>

#include "compute/instruction_set.hpp"

namespace ensign {
namespace {

// Cell i of a run is summed in lane i % 8. A narrower register takes the lanes in several passes.
constexpr std::size_t error_lanes = 8;
constexpr std::size_t terms = std::tuple_size_v<ErrorSums>;
using ZoneLanes = std::array<std::array<double, error_lanes>, terms>;

template <class Value, std::size_t width>
using Register [[gnu::vector_size(width * sizeof(Value))]] = Value;

template <std::size_t width>
struct ErrorKernel {
  using Doubles = Register<double, width>;
  using Bits = Register<std::int64_t, width>;

  // Registers go by reference: by value their calling convention would depend on the instruction set.
  static void load(const FieldView& field, std::size_t cell, Doubles& values) {
    if (field.floats != nullptr) {
      for (std::size_t lane = 0; lane < width; ++lane) values[lane] = field.floats[cell + lane];
    } else if (field.doubles != nullptr) {
      std::memcpy(&values, field.doubles + cell, sizeof values);
    } else {
      values = Doubles{};
    }
  }

  // The lanes from `count` on are zero, which adds nothing to any sum.
  static void load_part(const FieldView& field, std::size_t cell, std::size_t count, Doubles& values) {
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
  static void add_cells(const Doubles& forecast, const Doubles& truth, const Doubles& climatology,
                        const Doubles& weight, Doubles (&sums)[terms]) {
    const Doubles e = forecast - truth;
    const Doubles a = truth - climatology;
    const Doubles b = forecast - climatology;
    const Doubles own[terms] = {
        e, Doubles(Bits(e) & INT64_MAX), e * e, a, Doubles(Bits(a) & INT64_MAX), a * a, b * b, a * b};
#pragma GCC unroll 8
    for (std::size_t term = 0; term < terms; ++term) sums[term] += weighted ? weight * own[term] : own[term];
  }

  template <bool weighted>
  static void add_run(ComparedFields fields, FieldView weights, const CellRun& run, ZoneLanes& zone) {
    const std::size_t end = run.first + run.count;
    const double shared_weight = weighted ? 1 : weights[run.first];
    for (std::size_t lane = 0; lane < error_lanes && lane < run.count; lane += width) {
      Doubles sums[terms] = {};
      Doubles forecast{};
      Doubles truth{};
      Doubles climatology{};
      Doubles weight{};
      std::size_t cell = run.first + lane;
      for (; cell + width <= end; cell += error_lanes) {
        load(fields.forecast, cell, forecast);
        load(fields.truth, cell, truth);
        load(fields.climatology, cell, climatology);
        if (weighted) std::memcpy(&weight, weights.doubles + cell, sizeof weight);
        add_cells<weighted>(forecast, truth, climatology, weight, sums);
      }
      if (cell < end) {
        load_part(fields.forecast, cell, end - cell, forecast);
        load_part(fields.truth, cell, end - cell, truth);
        load_part(fields.climatology, cell, end - cell, climatology);
        if (weighted) load_part(weights, cell, end - cell, weight);
        add_cells<weighted>(forecast, truth, climatology, weight, sums);
      }
#pragma GCC unroll 8
      for (std::size_t term = 0; term < terms; ++term) {
        Doubles total;
        std::memcpy(&total, &zone[term][lane], sizeof total);
        total += sums[term] * shared_weight;
        std::memcpy(&zone[term][lane], &total, sizeof total);
      }
    }
  }

  static void add_runs(const ComparedFields& fields, FieldView weights, std::span<const CellRun> runs,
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

}  // namespace

std::vector<ErrorSums> error_sums(const ComparedFields& fields, std::span<const double> weights,
                                  std::span<const CellRun> runs, std::size_t zones) {
  std::vector<ZoneLanes> lanes(zones);
  switch (instruction_set()) {
#ifdef __x86_64__
    case InstructionSet::avx512:
      compiled_for_avx512([&] { ErrorKernel<8>::add_runs(fields, weights, runs, lanes); });
      break;
    case InstructionSet::avx2:
      compiled_for_avx2([&] { ErrorKernel<4>::add_runs(fields, weights, runs, lanes); });
      break;
#endif
    default: ErrorKernel<2>::add_runs(fields, weights, runs, lanes);
  }
  std::vector<ErrorSums> sums(zones);
  for (std::size_t zone = 0; zone < zones; ++zone) {
    for (std::size_t term = 0; term < terms; ++term) {
      for (const double lane : lanes[zone][term]) sums[zone][term] += lane;
    }
  }
  return sums;
}

}  // namespace ensign
