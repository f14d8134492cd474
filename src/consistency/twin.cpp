#include "consistency/twin.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <set>
#include <vector>
#include "consistency/slab_spread.hpp"
#include "consistency/trust.hpp"
#include "consistency/twin_differences.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

constexpr double wild_factor = 10;
/// How many of the twins' standard deviations a mean may be off even with endless runs, since rounding noise
/// is often skewed.
constexpr double noise_share = 2;
constexpr std::size_t least_to_pass = twin_looks[0];
constexpr std::size_t least_to_fail = twin_looks[1];

/// How many twins must be beyond a limit that no trusted twin reached, for that to be as unlikely as six of
/// six.
std::size_t telling_count(std::size_t runs) {
  const auto chance = [](std::size_t beyond, std::size_t of) {
    return combinations(of, beyond) / combinations(of + trusted_twins, beyond);
  };
  std::size_t count = runs;
  while (count > least_to_fail && chance(count - 1, runs) <= chance(least_to_fail, least_to_fail)) --count;
  return count;
}

struct SlabFinding {
  TwinExcess excess;
  bool is_near = false;
  double difference = 0;
  double limit = 0;
  std::size_t farthest_run = 0;
  std::vector<std::size_t> strays;  // the twins beyond the limit
  std::optional<std::size_t>
      worst_level;  // where a level's mean is further off than the digest that it shares
};

class SlabChecks {
 public:
  SlabChecks(const Reference& reference, const Candidate& twins, const TwinDifferences& differences,
             const TwinOptions& options)
      : layout_(reference.members.layout),
        twins_(twins),
        differences_(differences),
        dithered_(options.dithered),
        awaits_runs_(!options.is_last_look && differences.count() < twin_looks[2]),
        spreads_(slab_spreads(reference)),
        telling_(telling_count(differences.count())) {
    const double runs = real(differences.count());
    const double sums = real(layout_.slabs.size() * digest_sums + layout_.features.size());
    // Two tails, and the three looks that can fail.
    if (runs > 1)
      bias_limit_ = noise_share + student_beyond(options.alpha / 6 / sums, runs - 1) / std::sqrt(runs);
  }

  [[nodiscard]] SlabFinding check(std::size_t slab) const {
    SlabFinding finding;
    const auto differences = differences_.of_slab(slab);
    check_distances(slab, differences, finding);
    if (differences.size() < least_to_pass) return finding;
    const Slab& own = layout_.slabs[slab];
    const double floor = floor_of(slab, own.rms);
    std::vector<double> values(differences.size());
    for (std::size_t at = 0; at < digest_sums; ++at) {
      std::ranges::transform(differences, values.begin(), [&](const Digest& twin) { return twin[at]; });
      check_bias(values, trust_factor * (at < first_tile ? own.trusted.mean : own.trusted.tile) + floor,
                 finding);
    }
    double worst = 1;
    for (const std::size_t column : differences_.level_means(slab)) {
      const Feature& feature = layout_.features[column];
      const double trusted =
          feature.magnitude > 0
              ? std::min(own.trusted.level_mean, own.trusted.relative_level_mean * feature.magnitude)
              : own.trusted.level_mean;
      const double excess = check_bias(differences_.of_feature(column),
                                       trust_factor * trusted + floor_of(slab, feature.magnitude), finding);
      if (excess > worst) finding.worst_level = feature.level;
      worst = std::max(worst, excess);
    }
    // A threshold that flips in half the runs can flip in six of six, which then have a bias and no scatter.
    // The trusted twins show such jumps, so more runs must tell.
    if (awaits_runs_ && finding.difference <= own.trusted.distance)
      finding.excess.bias = std::min(finding.excess.bias, 1.0);
    return finding;
  }

 private:
  /// What is allowed even if the trusted build shows nothing: a few steps of the stored type, and the
  /// rounding of the stored digests.
  [[nodiscard]] double floor_of(std::size_t slab, double size) const {
    const std::size_t field = layout_.slabs[slab].field;
    const double step = std::max({storage_step(layout_.fields[field].resolution, size),
                                  storage_step(twins_.runs().front().resolutions[field], size),
                                  128 * storage_step({}, size)});
    return 8 * step + std::numeric_limits<float>::epsilon() * spreads_[slab].range +
           std::numeric_limits<float>::min();
  }

  void check_distances(std::size_t slab, const std::vector<Digest>& differences, SlabFinding& finding) const {
    const Slab& own = layout_.slabs[slab];
    std::vector<double> distances(differences.size());
    std::ranges::transform(differences, distances.begin(), tile_distance);
    finding.farthest_run = std::ranges::max_element(distances) - distances.begin();
    finding.limit = trust_factor * own.trusted.distance + floor_of(slab, own.rms);
    for (std::size_t run = 0; run < distances.size() && !dithered_; ++run) {
      if (distances[run] > finding.limit) finding.strays.push_back(run);
    }
    std::ranges::sort(distances, std::greater());
    finding.difference = distances[distances.size() / 2];
    double wild_limit =
        std::max(finding.limit, wild_factor * std::numbers::sqrt2 * spreads_[slab].jump_reach);
    if (dithered_) {
      const Resolution& resolution = layout_.fields[own.field].resolution;
      wild_limit = wild_factor *
                   std::max(wild_limit, rounding_bound(own.rms, resolution, resolution, twins_.precision()));
      finding.limit = wild_limit;
    } else {
      finding.excess.distance = distances[telling_ - 1] / finding.limit;
      finding.is_near = finding.difference > finding.limit;
    }
    finding.excess.wild = distances.front() / wild_limit;
  }

  double check_bias(const std::vector<double>& values, double allowance, SlabFinding& finding) const {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / real(values.size());
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    const double noise = std::sqrt(squares / real(values.size() - 1));
    const double excess = std::abs(mean) / (allowance + bias_limit_ * noise);
    finding.excess.bias = std::max(finding.excess.bias, excess);
    finding.is_near |= std::abs(mean) > allowance + noise_share * noise;
    return excess;
  }

  const Layout& layout_;
  const Candidate& twins_;
  const TwinDifferences& differences_;
  bool dithered_;
  bool awaits_runs_;
  std::vector<SlabSpread> spreads_;
  std::size_t telling_;
  double bias_limit_ = 0;
};

/// A race strikes each twin in another place, so that no one field is near its limit. A flipped threshold
/// does so too, but about as often as in the trusted build.
bool too_many_stray(const Reference& reference, const std::vector<SlabFinding>& findings, std::size_t runs) {
  std::set<std::size_t> strays;
  for (const SlabFinding& finding : findings) strays.insert(finding.strays.begin(), finding.strays.end());
  double usual = 0;
  for (const Trust& trust : reference.trusts) usual = std::max(usual, real(trust.strays) / real(trust.runs));
  return real(strays.size()) / real(runs) > usual + 0.3 && strays.size() > 1;
}

void take_worst(TwinExcess& worst, const TwinExcess& other) {
  worst = {std::max(worst.bias, other.bias), std::max(worst.distance, other.distance),
           std::max(worst.wild, other.wild)};
}

std::vector<TwinField> twin_fields(const Layout& layout, const std::vector<SlabFinding>& findings) {
  std::vector<TwinField> fields;
  for (std::size_t slab = 0; slab < findings.size(); ++slab) {
    const Field& field = layout.fields[layout.slabs[slab].field];
    const SlabFinding& finding = findings[slab];
    const TwinField own{field.name,         field.units,   layout.slabs[slab].time,
                        finding.difference, finding.limit, finding.excess};
    if (layout.slabs[slab].first_level == 0) fields.push_back(own);
    if (own.excess.worst() > fields.back().excess.worst()) fields.back() = own;
  }
  std::ranges::stable_sort(fields, std::greater(),
                           [](const TwinField& field) { return field.excess.worst(); });
  return fields;
}

/// By every check, even one that has too few runs to fail: a fault is wild only late, when it has spread.
FaultPlace place_of_twins(const Layout& layout, const TwinDifferences& twins,
                          const std::vector<SlabFinding>& findings) {
  std::vector<double> excess(findings.size());
  std::ranges::transform(findings, excess.begin(),
                         [](const SlabFinding& finding) { return finding.excess.worst(); });
  const std::size_t slab = std::ranges::max(excess) > 1 ? earliest_worst_slab(layout, excess)
                                                        : std::ranges::max_element(excess) - excess.begin();
  const SlabFinding& finding = findings[slab];
  const bool is_lone = finding.excess.wild > std::max({1.0, finding.excess.bias, finding.excess.distance});
  const auto shown = [&](std::size_t in_slab) {
    const auto differences = twins.of_slab(in_slab);
    if (is_lone) return differences[finding.farthest_run];
    Digest mean{};
    for (const Digest& twin : differences) {
      for (std::size_t at = 0; at < digest_sums; ++at) mean[at] += twin[at] / real(differences.size());
    }
    return mean;
  };
  FaultPlace place = place_in_slab(layout, slab, shown, excess);
  place.run = is_lone ? finding.farthest_run : 0;
  if (!is_lone) place.size = finding.difference;
  if (finding.worst_level)
    place.location.level = layout.fields[layout.slabs[slab].field].levels.at(*finding.worst_level);
  return place;
}

}  // namespace

TwinResult twin_test(const Reference& reference, const Candidate& twins, const TwinOptions& options) {
  using enum TwinResult::State;
  const Layout& layout = reference.members.layout;
  const TwinDifferences differences(reference, twins);
  TwinResult result{.runs = differences.count(), .dithered = options.dithered};
  for (const Trust& trust : reference.trusts) {
    if (trust.state != Trust::State::unpaired) result.trusted.push_back(trust.build);
  }
  if (differences.are_identical()) {
    result.state = identical;
    return result;
  }
  const SlabChecks checks(reference, twins, differences, options);
  std::vector<SlabFinding> findings;
  for (std::size_t slab = 0; slab < layout.slabs.size(); ++slab)
    take_worst(result.excess, findings.emplace_back(checks.check(slab)).excess);
  result.fields = twin_fields(layout, findings);

  // A few twins can agree by chance, at a threshold. Where no more will come, both checks together may still
  // fail them.
  auto& [bias, distance, wild] = result.excess;
  if (result.runs < least_to_fail && wild <= 1 && !(options.is_last_look && bias > 1 && distance > 1)) {
    bias = std::min(bias, 1.0);
    distance = std::min(distance, 1.0);
  }
  const bool is_near = result.runs < least_to_pass || std::ranges::any_of(findings, &SlabFinding::is_near) ||
                       too_many_stray(reference, findings, result.runs);
  const bool has_had_its_runs =
      options.is_last_look &&
      result.runs >= std::min(twin_looks[2], std::max(least_to_fail, reference.digested()));
  result.state = result.excess.worst() > 1 ? failed : is_near && !has_had_its_runs ? undecided : passed;
  const bool may_be_unpaired = result.state == failed || (result.state == undecided && options.is_last_look &&
                                                          result.runs >= least_to_pass);
  if (may_be_unpaired && wild <= 1 && !options.dithered && !differences.are_paired()) result.state = unpaired;
  if (result.state != passed) result.place = place_of_twins(layout, differences, findings);
  return result;
}

}  // namespace ensign
