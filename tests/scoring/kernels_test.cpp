#include <algorithm>
#include <cmath>
#include <cstring>

#include "compute/gpu.hpp"
#include "compute/instruction_set.hpp"
#include "core/random.hpp"
#include "scoring/kernels/ensemble_gpu.hpp"
#include "scoring/kernels/error_sums.hpp"
#include "support/catch.hpp"

namespace ensign {
namespace {

template <class Value>
std::vector<Value> noisy_field(Random& random, std::size_t cells, double step = 0) {
  std::vector<Value> values(cells);
  for (Value& value : values) {
    const double noise = random.normal();
    value = static_cast<Value>(280 + (step > 0 ? step * std::round(noise / step) : noise));
  }
  return values;
}

template <class Value>
struct RandomEnsemble {
  RandomEnsemble(std::size_t size, std::size_t cells) {
    Random random(size);
    // Coarse values, so that members tie with each other and with the truth.
    truth = noisy_field<double>(random, cells, 0.25);
    while (members.size() < size)
      members.push_back(noisy_field<Value>(random, cells, members.size() % 2 ? 0.25 : 0));
  }

  [[nodiscard]] std::vector<EnsembleCell> scored_by(const EnsembleScorer& scorer) const {
    std::vector<LevelView> views;
    views.reserve(members.size());
    for (const std::vector<Value>& member : members) views.emplace_back(std::span(member));
    std::vector<EnsembleCell> cells(truth.size());
    scorer(views, std::span(truth), cells);
    return cells;
  }

  std::vector<std::vector<Value>> members;
  std::vector<double> truth;
};

bool same_bits(const std::vector<EnsembleCell>& a, const std::vector<EnsembleCell>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

EnsembleCell by_definition(const std::vector<double>& members, double truth) {
  const auto size = static_cast<double>(members.size());
  EnsembleCell cell{};
  for (const double member : members) cell.mean += member / size;
  for (const double member : members) {
    cell.variance += (member - cell.mean) * (member - cell.mean) / (size - 1);
    cell.crps += std::abs(member - truth) / size;
    for (const double other : members) cell.crps -= std::abs(member - other) / (2 * size * (size - 1));
    cell.below += member < truth ? 1 : 0;
    cell.equal += member == truth ? 1 : 0;
  }
  return cell;
}

TEST_CASE("error sums match a plain loop, with the same bits on every instruction set") {
  constexpr std::size_t cells = 1003;
  Random random(1);
  const auto forecast = noisy_field<float>(random, cells);
  const auto truth = noisy_field<double>(random, cells);
  const auto climatology = noisy_field<float>(random, cells);
  auto weights = noisy_field<double>(random, cells);
  std::vector<CellRun> runs;
  std::vector<ErrorSums> expected(3);
  for (std::size_t first = 0; first < cells; first += runs.back().count) {
    const auto count = std::uint32_t(std::min(cells - first, 1 + random.below(40)));
    const CellRun run =
        runs.emplace_back(CellRun{first, count, std::uint32_t(random.below(3)), random.below(2) == 0});
    for (std::size_t cell = first; cell < first + count; ++cell) {
      if (run.equal_weights) weights[cell] = weights[first];
      const double e = forecast[cell] - truth[cell];
      const double a = truth[cell] - climatology[cell];
      const ErrorSums terms{e, std::abs(e), e * e, a, std::abs(a), a * a, (e + a) * (e + a), a * (e + a)};
      for (std::size_t term = 0; term < terms.size(); ++term)
        expected[run.zone][term] += weights[cell] * terms[term];
    }
  }
  const ComparedFields fields{std::span(forecast), std::span(truth), std::span(climatology)};
  const std::vector<ErrorSums> widest = error_sums(fields, weights, runs, 3).forecast;
  for (std::size_t at = 0; at < 24; ++at)
    CHECK(widest[at / 8][at % 8] == Approx(expected[at / 8][at % 8]).epsilon(1e-12));
  const std::vector<float> gaps(cells, NAN);
  const LevelView other = std::span(gaps);
  for (const InstructionSet set : available_instruction_sets()) {
    use_instruction_set(set);
    CHECK(error_sums(fields, weights, runs, 3) == ZoneSums{widest, {}});
    CHECK(error_sums({fields.forecast, fields.truth, fields.climatology, other}, weights, runs, 3).forecast ==
          widest);
    CHECK(error_sums({other, fields.truth, fields.climatology, fields.forecast}, weights, runs, 3).baseline ==
          widest);
  }
}

TEST_CASE("a NaN shows in the sums of its own zone alone") {
  std::vector<float> forecast(32, 1);
  forecast[5] = NAN;
  const std::vector<double> ones(32, 1);
  const std::vector<CellRun> runs{{0, 5, 0, true}, {5, 1, 1, true}, {6, 26, 0, false}};
  const auto sums = error_sums({std::span<const float>(forecast), {}, {}}, ones, runs, 2).forecast;
  CHECK(sums[0][2] == 31);
  CHECK(std::isnan(sums[1][2]));
}

TEST_CASE("ensemble scores follow their definitions for any number of members") {
  for (const std::size_t size : {2, 3, 5, 8, 9, 17, 50, 51}) {
    const RandomEnsemble<float> ensemble(size, 70);
    const std::vector<EnsembleCell> cells = ensemble.scored_by(score_ensemble_cpu);
    double worst = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      std::vector<double> values;
      for (const auto& member : ensemble.members) values.push_back(member[cell]);
      const EnsembleCell expected = by_definition(values, ensemble.truth[cell]);
      const EnsembleCell& got = cells[cell];
      worst = std::max({worst, std::abs(got.mean - expected.mean), std::abs(got.variance - expected.variance),
                        std::abs(got.crps - expected.crps),
                        double(got.below != expected.below || got.equal != expected.equal)});
    }
    CHECK(worst < 1e-11);
    for (const InstructionSet set : available_instruction_sets()) {
      use_instruction_set(set);
      CHECK(same_bits(ensemble.scored_by(score_ensemble_cpu), cells));
    }
  }
}

TEST_CASE("the GPU scores ensembles with the CPU's bits, in tiles", "[gpu]") {
  SKIP_UNLESS(gpu_count() > 0, "no GPU");
  for (const std::size_t tile_bytes : {20000, 16 << 20}) {
    const EnsembleScorer on_gpu = gpu_ensemble_scorer(0, tile_bytes);
    for (const std::size_t size : {2, 9, 51}) {
      const RandomEnsemble<float> floats(size, 9001);
      const RandomEnsemble<double> doubles(size, 777);
      CHECK(same_bits(floats.scored_by(on_gpu), floats.scored_by(score_ensemble_cpu)));
      CHECK(same_bits(doubles.scored_by(on_gpu), doubles.scored_by(score_ensemble_cpu)));
    }
    RandomEnsemble<float> holed(5, 300);
    holed.members[2][123] = NAN;
    CHECK(std::isnan(holed.scored_by(on_gpu)[123].mean));
  }
}

}  // namespace
}  // namespace ensign
