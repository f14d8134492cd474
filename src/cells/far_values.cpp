#include "cells/far_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "stats/moments.hpp"

namespace ensign {
namespace {

/// The part of alpha that each rule with a chance may add to the false alarms.
constexpr double size_share = 0.1;
/// A run stands out when its peak is so many times the highest member's.
constexpr double standing_out = 3;
/// Fewer members say too little of their own tail and range.
constexpr std::size_t least_members = 6;

std::size_t member_count(const CellPlan& plan) {
  return plan.pooled - plan.candidate;
}

const std::vector<Peak>& peaks_of(const Deviations& deviations, Measure measure) {
  return measure == Measure::absolute ? deviations.absolute : deviations.relative;
}

/// The members' peaks, with a Pareto tail fitted to their upper half. That tail is heavier than a normal or
/// lognormal one, so its chances err on the high side.
class PeakTail {
 public:
  PeakTail(const CellPlan& plan, const Deviations& deviations, Measure measure, double rounding) {
    const std::vector<Peak>& peaks = peaks_of(deviations, measure);
    const double least = measure == Measure::absolute ? rounding * deviations.magnitude() : 0;
    std::vector<double> sizes;
    for (std::size_t run = 0; run < plan.pooled; ++run) {
      if (run < plan.reference || run >= plan.reference + plan.candidate) sizes.push_back(peaks[run].size);
    }
    std::ranges::sort(sizes, std::greater{});
    // A run within the members' range is at most 1 range from their centre.
    highest_ = std::max(sizes.front(), measure == Measure::absolute ? least : 1);
    const std::size_t half = sizes.size() / 2;
    const double base = std::max(sizes[half], least);
    // Members of a sparse field that are zero throughout say nothing of the size of an event.
    if (sizes.size() < least_members || (deviations.has_zeros ? sizes[half] : base) == 0) return;
    double sum = 0;
    for (std::size_t place = 0; place < half; ++place) sum += std::log(std::max(sizes[place], least) / base);
    // Packed or counted values tie, which would make any larger one look impossible.
    constexpr double least_index = 0.1;
    index_ = std::max(sum / real(half), least_index);
    samples_ = real(half);
  }

  [[nodiscard]] double highest() const { return highest_; }
  /// That the `runs` highest peaks all reach `size`, given that the next is the highest member's. The gaps
  /// between a Pareto sample's logarithms are exponential, so a gap over Hill's index has an F distribution.
  [[nodiscard]] double chance(std::size_t runs, double size) const {
    if (samples_ == 0) return 1;
    return std::pow(1 + real(runs) * std::log(size / highest_) / (samples_ * index_), -samples_);
  }

 private:
  double highest_ = 0;
  double index_ = 0;  // Hill's estimate
  double samples_ = 0;
};

/// That so many runs, drawn from the pool, are all the candidate's.
double chance_of_drawing(const CellPlan& plan, std::size_t runs) {
  double chance = 1;
  for (std::size_t drawn = 0; drawn < runs; ++drawn)
    chance *= real(plan.candidate - drawn) / real(plan.pooled - drawn);
  return chance;
}

/// The candidate's runs whose peaks exceed the limit, highest first.
std::vector<std::size_t> runs_beyond(const CellPlan& plan, const std::vector<Peak>& peaks, double limit) {
  std::vector<std::size_t> runs(plan.candidate);
  std::iota(runs.begin(), runs.end(), plan.reference);
  std::erase_if(runs, [&](std::size_t run) { return peaks[run].size <= limit; });
  std::ranges::stable_sort(runs, std::greater{}, [&](std::size_t run) { return peaks[run].size; });
  return runs;
}

/// Whether a threshold in the physics could move a value so far. It may tip in one run and in no member.
bool may_be_threshold(const Peak& peak, const Deviations& deviations) {
  // Where the members hold zeros, something such as a cloud may switch on or off altogether.
  const double share = deviations.has_zeros ? 1 : 0.1;
  return std::max(peak.low - peak.value, peak.value - peak.high) <= share * deviations.magnitude();
}

/// Whether a field keeps to one side of zero, but for undershoots, and varies by as much as its size.
bool may_be_skewed(const Deviations& deviations) {
  return std::min(-deviations.lowest, deviations.highest) < 0.1 * deviations.magnitude() &&
         deviations.widest >= deviations.magnitude() / 2;
}

}  // namespace

FarValueSearch::FarValueSearch(const CellPlan& plan, std::size_t fields, double alpha, double rounding)
    : plan_(plan), alpha_(alpha), field_alpha_(size_share * alpha / real(2 * fields)), rounding_(rounding) {}

std::optional<FarValue> FarValueSearch::beyond_members(const Deviations& deviations, Measure measure) const {
  if (measure == Measure::relative && member_count(plan_) < least_members) return std::nullopt;
  const std::vector<Peak>& peaks = peaks_of(deviations, measure);
  const PeakTail tail(plan_, deviations, measure, rounding_);
  std::vector<std::size_t> runs = runs_beyond(plan_, peaks, standing_out * tail.highest());
  const std::size_t standing = runs.size();
  if (measure == Measure::relative && standing < plan_.candidate) {
    // A cell whose range is narrow by accident lifts several runs at once, so it counts once.
    std::set<std::size_t> cells;
    std::erase_if(runs, [&](std::size_t run) { return !cells.insert(peaks[run].cell).second; });
  }
  for (std::size_t count = 1; count <= runs.size(); ++count) {
    const Peak& lowest = peaks[runs[count - 1]];
    double chance = chance_of_drawing(plan_, count);
    if (chance <= alpha_ || !may_be_threshold(lowest, deviations)) chance *= tail.chance(count, lowest.size);
    if (chance <= field_alpha_)
      return FarValue{.run = runs.front(), .runs = standing, .peak = peaks[runs.front()]};
  }
  return std::nullopt;
}

std::optional<double> FarValueSearch::narrow_limit(const Deviations& deviations) const {
  if (member_count(plan_) < least_members || deviations.widest >= 0.1 * deviations.magnitude())
    return std::nullopt;
  return (deviations.has_zeros ? 2 : 0.5) * deviations.magnitude();
}

void FarValueSearch::add(std::size_t field, std::size_t variable, const Deviations& deviations) {
  magnitudes_[variable] = std::max(magnitudes_[variable], deviations.magnitude());
  split_cells_ += deviations.split_cells;
  if (deviations.only_candidate.size > 0)
    only_candidate_.push_back(
        {field, SizeRule::nonzero, plan_.reference, plan_.candidate, deviations.only_candidate});

  std::optional<FarValue> far;
  const auto hold_to = [&](double limit, std::size_t least_runs, SizeRule rule) {
    const std::vector<std::size_t> runs = runs_beyond(plan_, deviations.absolute, limit);
    if (!far && runs.size() >= least_runs)
      far = FarValue{field, rule, runs.front(), runs.size(), deviations.absolute[runs.front()]};
  };
  if (deviations.magnitude() == 0) hold_to(0, plan_.candidate, SizeRule::nonzero);
  if (!far) far = beyond_members(deviations, Measure::absolute);
  if (!far) far = beyond_members(deviations, Measure::relative);
  if (const auto limit = narrow_limit(deviations)) hold_to(*limit, 1, SizeRule::absurd);
  if (far) {
    far->field = field;
    found_.emplace(field, *far);
    return;
  }
  // A field of zeros has no scale. In SI units, a trace of cloud or rain is well below this.
  constexpr double trace = 1e-3;
  constexpr double absurd_magnitudes = 1e4;
  const double limit = std::max(absurd_magnitudes * deviations.magnitude(), trace);
  if (!runs_beyond(plan_, deviations.absolute, limit).empty())
    suspects_.push_back({field, variable, limit, deviations.absolute});
}

std::vector<FarValue> FarValueSearch::finish() const {
  std::map<std::size_t, FarValue> found = found_;
  for (const auto& [field, variable, limit, peaks] : suspects_) {
    const std::vector<std::size_t> runs =
        runs_beyond(plan_, peaks, std::max(limit, magnitudes_.at(variable)));
    if (!runs.empty())
      found.emplace(field, FarValue{field, SizeRule::absurd, runs.front(), runs.size(), peaks[runs.front()]});
  }
  // Only a split cell could have shown this, each with the same chance (Tarone's form of Bonferroni's bound).
  if (real(split_cells_) * chance_of_drawing(plan_, plan_.candidate) <= size_share * alpha_) {
    for (const FarValue& far : only_candidate_) found.emplace(far.field, far);
  }
  std::vector<FarValue> in_order;
  in_order.reserve(found.size());
  for (const auto& [field, far] : found) in_order.push_back(far);
  return in_order;
}

bool FarValueSearch::confirms_wild(const Deviations& deviations, std::size_t run) const {
  if (member_count(plan_) < least_members) return true;
  return std::ranges::any_of(std::array{Measure::absolute, Measure::relative}, [&](Measure measure) {
    const PeakTail tail(plan_, deviations, measure, rounding_);
    const double size = peaks_of(deviations, measure)[run].size;
    if (size <= 1.5 * tail.highest()) return false;
    return !may_be_skewed(deviations) ||
           chance_of_drawing(plan_, 1) * tail.chance(1, size) <= size_share * alpha_;
  });
}

}  // namespace ensign
