#include "scoring/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/text.hpp"

namespace ensign {
namespace {

constexpr double same_coverage = 1e-11;  // less than one polar cell at 0.25 degrees
// Holes that follow the weather, such as levels below ground, differ a little between two forecasts.
constexpr double similar_coverage = 0.01;

// The truth is known by its sums, since its files may have moved or been cut differently.
bool same_truth(const ErrorMoments& a, const ErrorMoments& b) {
  if (std::abs(a.coverage - b.coverage) > same_coverage) return true;  // a matter for first_other_mask
  const double size = std::sqrt(a.squared_truth_anomaly);
  return std::abs(size - std::sqrt(b.squared_truth_anomaly)) <= 1e-5 * size &&
         std::abs(a.truth_anomaly - b.truth_anomaly) <= 1e-5 * size;
}

std::size_t member_count(const Series& series) {
  const std::size_t ranks = series.starts.empty() ? 0 : series.starts.front().ensemble.ranks.size();
  return ranks == 0 ? 1 : ranks - 1;
}

std::string pair_difference(const SeriesPair& pair) {
  const Series& control = pair.control;
  const Series& candidate = pair.candidate;
  const std::string field = field_label(control);
  if (control.grid != candidate.grid) {
    return fmt::format("{} was scored on two grids: {}, and {}", field, control.grid, candidate.grid);
  }
  if (control.has_climatology != candidate.has_climatology) {
    return fmt::format("only one was scored with a climatology of {}", field);
  }
  if (member_count(control) != member_count(candidate)) {
    return fmt::format(
        "the control's {} has {} and the candidate's {}, and a mean of more members scores better though "
        "each is worse (--members picks the same ones from both)",
        field, counted(member_count(control), "member"), member_count(candidate));
  }
  for (std::size_t at = 0; at < control.starts.size(); ++at) {
    if (same_truth(control.starts[at].forecast, candidate.starts[at].forecast)) continue;
    return fmt::format("the truth, the climatology or the region differs for {} from {}",
                       series_label(control), format_time(control.starts[at].start));
  }
  return {};
}

template <class Part>
bool same_choice(const Scores& control, const Scores& candidate, Part SeriesKey::*part) {
  const auto chosen = [part](const Scores& scores) {
    std::set<Part> parts;
    for (const Series& series : scores.series) parts.insert(series.key.*part);
    return parts;
  };
  return chosen(control) == chosen(candidate);
}

// At lead time 0 a model may hand back the truth itself, and a ratio of rounding errors means nothing.
double rounding_error(const Series& series, Convention convention) {
  if (series.key.lead != Duration{}) return 0;
  Series truth = series;
  for (StartSums& sums : truth.starts) sums.forecast.squared_error = sums.forecast.squared_truth_anomaly;
  return score_of(truth, Metric::rmse, convention) * (series.has_climatology ? 1e-4 : 1e-6);
}

}  // namespace

std::vector<SeriesPair> pair_series(const Scores& control, const Scores& candidate) {
  std::map<SeriesKey, const Series*> partners;
  for (const Series& series : candidate.series) partners[series.key] = &series;
  const auto cut_to = [](const Series& series, const Series& other) {
    Series cut = series;
    std::erase_if(cut.starts, [&](const StartSums& sums) {
      return !std::ranges::binary_search(other.starts, sums.start, {}, &StartSums::start);
    });
    return cut;
  };
  const Series none;
  std::vector<SeriesPair> pairs;
  for (const Series& series : control.series) {
    const Series* partner = partners[series.key];
    const Series& other = partner != nullptr ? *partner : none;
    pairs.push_back({cut_to(series, other), cut_to(other, series), &series, partner});
  }
  return pairs;
}

std::string method_difference(const Scores& control, const Scores& candidate,
                              const std::vector<SeriesPair>& pairs) {
  if (control.convention != candidate.convention) {
    return fmt::format("one follows the convention {} and the other {}", convention_name(control.convention),
                       convention_name(candidate.convention));
  }
  for (const SeriesPair& pair : pairs) {
    if (pair.whole_candidate == nullptr) continue;
    if (std::string difference = pair_difference(pair); !difference.empty()) return difference;
  }
  return {};
}

std::string setup_difference(const Scores& control, const Scores& candidate) {
  const std::vector<SeriesPair> pairs = pair_series(control, candidate);
  if (std::string difference = method_difference(control, candidate, pairs); !difference.empty()) {
    return difference;
  }
  if (!same_choice(control, candidate, &SeriesKey::lead)) return "the lead times differ";
  if (!same_choice(control, candidate, &SeriesKey::region)) return "the regions differ";
  for (const SeriesPair& pair : pairs) {
    if (pair.whole_candidate == nullptr) continue;
    const std::size_t own = pair.whole_control->starts.size();
    const std::size_t other = pair.whole_candidate->starts.size();
    if (own != pair.control.starts.size() || other != own) {
      return fmt::format("the starts differ: of {} and {}, {} are shared", own, other,
                         pair.control.starts.size());
    }
  }
  return {};
}

std::optional<DateTime> first_other_mask(const SeriesPair& pair, bool holes_allowed) {
  for (std::size_t at = 0; at < pair.control.starts.size(); ++at) {
    const double gap =
        pair.control.starts[at].forecast.coverage - pair.candidate.starts[at].forecast.coverage;
    if (std::abs(gap) > (holes_allowed ? similar_coverage : same_coverage))
      return pair.control.starts[at].start;
  }
  return {};
}

std::optional<Loss> loss_of(const SeriesPair& pair, Metric metric, Convention convention) {
  const std::optional<Estimate> control = estimate(pair.control, metric, convention);
  const std::optional<Estimate> candidate = estimate(pair.candidate, metric, convention);
  if (!control || !candidate || !std::isfinite(control->value)) return {};
  const bool both_exact = sense_of(metric) != Sense::skill && std::max(control->value, candidate->value) <=
                                                                  rounding_error(pair.control, convention);
  const auto loss = [&](double before, double after) -> double {
    if (!std::isfinite(after)) return INFINITY;
    if (before == after || both_exact) return 0;
    return sense_of(metric) == Sense::skill ? before - after
                                            : std::log(std::max(after, 0.0) / std::max(before, 0.0));
  };
  Loss result{control->value, candidate->value, {loss(control->value, candidate->value)}};
  for (std::size_t at = 0; at < control->leave_one_out.size(); ++at) {
    result.estimate.leave_one_out.push_back(loss(control->leave_one_out[at], candidate->leave_one_out[at]));
  }
  return result;
}

double change_of(double loss, Metric metric) {
  return sense_of(metric) == Sense::skill ? 0 - loss : std::expm1(loss);
}

std::string change_in_words(double change, Metric metric) {
  if (!std::isfinite(change)) return "unbounded";
  if (change >= 1e4) return fmt::format("{:+.2e}%", 100 * change);
  const double rounded = std::round(change * 1e4) / 1e4 + 0.0;  // and no -0.00
  return sense_of(metric) == Sense::skill ? fmt::format("{:+.4f}", rounded)
                                          : fmt::format("{:+.2f}%", 100 * rounded);
}

}  // namespace ensign
