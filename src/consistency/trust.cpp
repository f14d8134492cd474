#include "consistency/trust.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>
#include "consistency/slab_spread.hpp"
#include "consistency/twin_differences.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

constexpr std::size_t least_trusted_twins = 6;

Digest median_twin(const std::vector<Digest>& differences) {
  Digest median{};
  std::vector<double> values(differences.size());
  for (std::size_t at = 0; at < digest_sums; ++at) {
    std::ranges::transform(differences, values.begin(), [&](const Digest& twin) { return twin[at]; });
    median[at] = quantile_of(values, 0.5);
  }
  return median;
}

void widen(double& most, double difference) {
  most = std::max(most, std::abs(difference));
}

void widen_by_twins(Layout& layout, const TwinDifferences& twins) {
  for (std::size_t slab = 0; slab < layout.slabs.size(); ++slab) {
    TrustedDifference& trusted = layout.slabs[slab].trusted;
    const auto differences = twins.of_slab(slab);
    const Digest median = median_twin(differences);
    for (std::size_t at = 0; at < digest_sums; ++at)
      widen(at < first_tile ? trusted.mean : trusted.tile, median[at]);
    for (const Digest& twin : differences) widen(trusted.distance, tile_distance(twin));
    for (const std::size_t column : twins.level_means(slab)) {
      const double bias = quantile_of(twins.of_feature(column), 0.5);
      widen(trusted.level_mean, bias);
      if (const double size = layout.features[column].magnitude; size > 0)
        widen(trusted.relative_level_mean, bias / size);
    }
  }
}

std::size_t count_strays(const Layout& layout, const TwinDifferences& twins) {
  std::vector<bool> strays(twins.count());
  std::vector<double> distances(twins.count());
  for (std::size_t slab = 0; slab < layout.slabs.size(); ++slab) {
    std::ranges::transform(twins.of_slab(slab), distances.begin(), tile_distance);
    const auto farthest = std::ranges::max_element(distances);
    const double distance = std::exchange(*farthest, 0);
    if (distance > trust_factor * std::ranges::max(distances)) strays[farthest - distances.begin()] = true;
  }
  return std::count(strays.begin(), strays.end(), true);
}

/// Rounding may shift a few fields a long way, at a threshold or where large terms cancel. A change of the
/// model shifts many, in every twin alike.
void reject_if_far(const Reference& reference, const std::string& build, const TwinDifferences& twins) {
  const Layout& layout = reference.members.layout;
  const auto spreads = slab_spreads(reference);

  std::size_t varying = 0;
  std::size_t far = 0;
  std::string example;
  for (std::size_t index = 0; index < spreads.size(); ++index) {
    const Slab& slab = layout.slabs[index];
    const Field& field = layout.fields[slab.field];
    const double bias = tile_distance(median_twin(twins.of_slab(index)));
    const bool is_far =
        bias > std::max(spreads[index].farthest,
                        100 * rounding_bound(slab.rms, field.resolution, field.resolution, Precision::fp32));
    varying += is_far || spreads[index].farthest > 0 ? 1 : 0;
    if (!is_far || far++ > 0) continue;
    example = fmt::format("{}{} differs by {} in every twin, where members differ by {}", field.name,
                          slab.time ? " at " + short_label(layout.times[*slab.time]) : "",
                          with_units(format_number(bias, 2), field.units),
                          format_number(spreads[index].farthest, 2));
  }
  if (far == 0 || 10 * far < varying) return;
  reject(build,
         fmt::format("it is too far from its parent to trust: {} of {} fields are off by more than rounding "
                     "can explain. {}",
                     far, varying, example),
         "Trust only a build that differs by rounding alone, such as the same source in fp32, since ten "
         "times its error would pass");
}

}  // namespace

void add_trusted(Reference& reference, const std::string& build, const Candidate& twins) {
  const TwinDifferences differences(reference, twins);
  if (differences.count() < least_trusted_twins) {
    reject(build,
           fmt::format("{} cannot show what rounding does", counted(differences.count(), "trusted run")),
           fmt::format("Give the twins of the first {} members, or of at least {}", trusted_twins,
                       least_trusted_twins));
  }
  for (const Run& run : twins.runs()) {
    if (!run.faults.empty())
      reject(run.name, run.faults.front().variable + " " + run.faults.front().problem,
             "A trusted build needs sound runs");
  }
  reject_if_far(reference, build, differences);
  using enum Trust::State;
  const Trust::State state = differences.are_identical() ? identical
                             : differences.are_paired()  ? paired
                                                         : unpaired;
  if (state == paired) widen_by_twins(reference.members.layout, differences);
  reference.trusts.push_back(
      {build, differences.count(), state, count_strays(reference.members.layout, differences)});
}

bool has_allowances(const Reference& reference) {
  return reference.digested() > 0 && std::ranges::any_of(reference.trusts, [](const Trust& trust) {
           return trust.state != Trust::State::unpaired;
         });
}

std::vector<std::string> trust_notes(const Reference& reference) {
  std::vector<std::string> notes;
  for (const auto& [build, runs, state, strays] : reference.trusts) {
    if (state == Trust::State::identical) {
      notes.push_back(
          fmt::format("The runs of {} are bit-identical to their parent's, so trusting it allows nothing. "
                      "Trust a build that rounds differently, such as fp32.",
                      build));
    } else if (state == Trust::State::unpaired) {
      notes.push_back(fmt::format(
          "The seeds of {} do not pair with its parent's: its runs are no nearer to their own members than "
          "to others, so the twin test cannot use it. Give both builds the same perturbation for a seed, "
          "keep the runs in the members' order, and write output in the first few steps.",
          build));
    } else if (runs < trusted_twins) {
      notes.push_back(fmt::format("With only {} of {}, the twin test may raise false alarms: give it {}.",
                                  counted(runs, "run"), build, trusted_twins));
    }
  }
  return notes;
}

std::string trust_state_name(Trust::State state) {
  return std::array{"paired", "identical", "unpaired"}.at(static_cast<std::size_t>(state));
}

}  // namespace ensign
