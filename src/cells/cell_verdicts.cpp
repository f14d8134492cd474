#include "cells/cell_verdicts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "stats/moments.hpp"

namespace ensign {
namespace {

std::vector<double> as_reals(const std::vector<std::uint64_t>& counts) {
  return {counts.begin(), counts.end()};
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / real(values.size());
}

/// The floor keeps a field that hardly varies among the labellings from claiming the top places.
std::vector<double> standardised(std::vector<double> values, double least_deviation) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::max(std::sqrt(squares / real(values.size())), least_deviation);
  for (double& value : values) value = (value - mean) / deviation;
  return values;
}

/// By labelling, how far its members' distance from the middle ranks is from that of any so many members.
std::vector<double> spread_gaps(const CellPlan& plan, const CellCounts& field) {
  const double expected = mean_of(as_reals(field.extremity)) * real(plan.candidate);
  std::vector<double> gaps(plan.labellings, -expected);
  for (std::size_t index = 0; index < plan.labelled.size(); ++index) {
    gaps[index / plan.candidate] += real(field.extremity[plan.labelled[index]]);
  }
  for (double& gap : gaps) gap *= gap;
  return gaps;
}

}  // namespace

ZemanVerdict judge_zeman(const CellCounts& counts) {
  const double cells = real(std::max<std::uint64_t>(counts.cells, 1));
  const double candidate = mean_of(as_reals(counts.candidate));
  const double quantile = quantile_of(as_reals(counts.control), 0.95);
  return {candidate / cells, mean_of(as_reals(counts.control)) / cells, quantile / cells,
          candidate > quantile};
}

LargestOverFields::LargestOverFields(const CellPlan& plan)
    : plan_(plan), largest_(plan.labellings, -std::numeric_limits<double>::infinity()) {}

FieldScore LargestOverFields::add(const CellCounts& field) {
  // Of the statistic in one cell without ties. The floors are a little under what such a cell gives.
  const double variance = real(plan_.candidate * (plan_.pooled - plan_.candidate) * (plan_.pooled + 1)) / 3;
  std::vector<double> squared_peaks = as_reals(field.peaks);
  for (double& peak : squared_peaks) peak *= peak;
  const std::array<std::vector<double>, 3> scores{standardised(as_reals(field.squares), variance),
                                                  standardised(std::move(squared_peaks), variance),
                                                  standardised(spread_gaps(plan_, field), variance / 4)};
  FieldScore observed{scores[0].front()};
  for (std::size_t kind = 0; kind < scores.size(); ++kind) {
    for (std::size_t labelling = 0; labelling < largest_.size(); ++labelling) {
      largest_[labelling] = std::max(largest_[labelling], scores[kind][labelling]);
    }
    if (scores[kind].front() > observed.score)
      observed = {scores[kind].front(), static_cast<CellEvidence>(kind)};
  }
  return observed;
}

double LargestOverFields::adjusted_p(double score) const {
  constexpr double near_tie = 1e-9;
  return real(std::ranges::count_if(largest_, [score](double other) { return other >= score - near_tie; })) /
         real(largest_.size());
}

}  // namespace ensign
