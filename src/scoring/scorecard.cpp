#include "scoring/scorecard.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scoring/conclusion.hpp"
#include "scoring/pairing.hpp"
#include "scoring/rule.hpp"
#include "scoring/uncertainty.hpp"

namespace ensign {
namespace {

constexpr double one_in_twenty = 0.05;
constexpr double wild_factor = 100;

struct Evidence {
  CardCell cell;
  double loss = 0;
  double margin = 0;
  Uncertainty uncertainty;

  [[nodiscard]] double reach(double risk) const {
    return std::isinf(loss) ? 0 : uncertainty.half_width(risk);
  }
  [[nodiscard]] bool is_beyond(double risk) const { return loss - reach(risk) > margin; }
  /// Either way, and by more than the rounding of the sums.
  [[nodiscard]] bool has_changed(double risk) const {
    return std::abs(loss) > std::max(1e-12, reach(risk / 2));
  }
};

// One wild start widens the interval as much as it moves the mean, so no interval would ever fail it.
std::optional<DateTime> first_blow_up(const SeriesPair& pair) {
  double usual_square = 0;
  for (const StartSums& sums : pair.whole_control->starts) {
    usual_square = std::max({usual_square, sums.forecast.squared_error, sums.forecast.squared_truth_anomaly});
  }
  for (const StartSums& sums : pair.candidate.starts) {
    if (usual_square > 0 && sums.forecast.squared_error > wild_factor * wild_factor * usual_square)
      return sums.start;
  }
  return {};
}

void check_blow_up(const SeriesPair& pair, const Headline& headline, Scorecard& card,
                   CardObstacles& obstacles) {
  const std::optional<DateTime> start = first_blow_up(pair);
  if (!start) return;
  const Series& series = pair.control;
  if (std::ranges::any_of(judged_metrics(),
                          [&](Metric metric) { return headline.holds(series.key, metric); })) {
    obstacles.faults.push_back(
        fmt::format("it blew up from {}: its error in {} is over {:g} times the control's worst",
                    format_time(*start), series_label(series), wild_factor));
  } else {
    add_once(card.notes, fmt::format("The candidate's {} blew up from {}, in a score that is no headline.",
                                     field_label(series), format_time(*start)));
  }
}

// The start without which a large loss would all but vanish.
std::optional<DateTime> lone_bust(const SeriesPair& pair, const Estimate& loss) {
  if (loss.leave_one_out.size() < fewest_starts || !(loss.value > std::log(1.1))) return {};
  const auto least = std::ranges::min_element(loss.leave_one_out);
  if (!(*least < loss.value / 5)) return {};
  return pair.control.starts[least - loss.leave_one_out.begin()].start;
}

void gather_period(const SeriesPair& pair, const Period& period, const Headline& headline,
                   Convention convention, Scorecard& card, std::vector<Evidence>& evidence,
                   CardObstacles& obstacles) {
  const SeriesPair part{within(pair.control, period), within(pair.candidate, period), pair.whole_control};
  const Series own = within(*pair.whole_control, period);
  check_blow_up(part, headline, card, obstacles);
  for (const Metric metric : judged_metrics()) {
    const bool decides = headline.holds(own.key, metric);
    if (const std::optional<Loss> loss = loss_of(part, metric, convention)) {
      const CardCell cell{own.key, field_label(own),           period.name,   metric,
                          decides, part.control.starts.size(), loss->control, loss->candidate};
      evidence.push_back(
          {cell, loss->estimate.value, margin_of(card.rule, metric), uncertainty_of(loss->estimate)});
      if (const auto start =
              decides && metric == Metric::rmse ? lone_bust(part, loss->estimate) : std::nullopt) {
        add_once(card.notes, fmt::format("Most of the rise in the RMSE of {} comes from one start, {}.",
                                         field_label(own), format_time(*start)));
      }
    } else if (decides && std::isfinite(score_of(own, metric, convention))) {
      add_once(obstacles.gaps, fmt::format("the candidate has no {} of {} in {}", metric_label(metric),
                                           series_label(own), period.name));
    } else if (decides && estimate(own, metric, convention)) {
      add_once(card.notes, fmt::format("Not judged: the control's {} of {} is undefined in {}.",
                                       metric_label(metric), field_label(own), period.name));
    }
  }
}

// The starts that a candidate lacks may be those that went wrong.
void check_completeness(const SeriesPair& pair, bool holes_allowed, CardObstacles& obstacles) {
  if (const auto start = first_other_mask(pair, holes_allowed)) {
    obstacles.faults.push_back(
        fmt::format("the candidate's missing values are not the control's in {}, from {}",
                    series_label(pair.control), format_time(*start)));
  }
  const std::size_t all = pair.whole_control->starts.size();
  const std::size_t lacking = all - pair.control.starts.size();
  if (pair.whole_candidate == nullptr || lacking == 0) return;
  obstacles.lacks_starts = true;
  if (holes_allowed || 4 * lacking <= all || !obstacles.gaps.empty()) return;
  obstacles.gaps.push_back(
      fmt::format("the candidate lacks {} of the control's {} starts of {}, which is over a quarter "
                  "(--allow-missing judges the rest)",
                  lacking, all, series_label(pair.control)));
}

// Benjamini and Hochberg's level: the largest 5% k / N at which k of the N cells are rejected. Where none
// should be, any is at most 5% of the time.
template <class Rejects>
double shared_risk(const std::vector<const Evidence*>& cells, Rejects rejects) {
  for (std::size_t rejected = cells.size();;) {
    const double level = one_in_twenty * double(rejected) / double(cells.size());
    const std::size_t count =
        std::ranges::count_if(cells, [&](const Evidence* own) { return rejects(*own, level); });
    if (count >= rejected || rejected == 1) return level;
    rejected = std::max<std::size_t>(count, 1);
  }
}

// A pass needs each cell's own bound. A fail picks the worst of many cells, so they share the risk.
CardCell judge_cell(const Evidence& evidence, double failing_risk, double changed_risk) {
  CardCell cell = evidence.cell;
  const double reach = evidence.reach(one_in_twenty);
  cell.change = change_of(evidence.loss, cell.metric);
  cell.low = change_of(evidence.loss - reach, cell.metric);
  cell.high = change_of(evidence.loss + reach, cell.metric);
  if (sense_of(cell.metric) == Sense::skill) std::swap(cell.low, cell.high);
  cell.inflation = evidence.uncertainty.inflation;
  const int sureness = evidence.has_changed(changed_risk) ? 2 : evidence.has_changed(one_in_twenty) ? 1 : 0;
  cell.significance = evidence.loss > 0 ? sureness : -sureness;

  const double excess = evidence.loss - evidence.margin;
  if (evidence.is_beyond(failing_risk)) {
    cell.standing = Standing::beyond;
  } else if (excess + reach <= 0 && cell.starts >= fewest_starts) {
    cell.standing = Standing::within;
  } else {
    const double risk = excess > 0 ? failing_risk : one_in_twenty;
    const bool too_few_to_tell = !std::isfinite(reach) && cell.starts < fewest_starts;
    const std::size_t needed = too_few_to_tell ? 0 : evidence.uncertainty.starts_for(std::abs(excess), risk);
    cell.starts_needed = std::max(fewest_starts, needed);
  }
  return cell;
}

std::vector<CardCell> judge_cells(const std::vector<Evidence>& evidence) {
  std::vector<const Evidence*> all;
  std::vector<const Evidence*> headlines;
  for (const Evidence& own : evidence) {
    all.push_back(&own);
    if (own.cell.headline) headlines.push_back(&own);
  }
  if (headlines.empty()) {
    reject("scorecard", "control and candidate share no headline score with a start in any period",
           "Give both the same starts, variables and lead times, and check the periods");
  }
  const double failing_risk = shared_risk(headlines, std::mem_fn(&Evidence::is_beyond));
  const double changed_risk = shared_risk(all, std::mem_fn(&Evidence::has_changed));
  std::vector<CardCell> cells;
  cells.reserve(evidence.size());
  for (const Evidence& own : evidence) cells.push_back(judge_cell(own, failing_risk, changed_risk));
  return cells;
}

bool same_sums(const SeriesPair& pair) {
  return std::ranges::equal(
      pair.whole_control->starts, pair.candidate.starts,
      [](const auto& a, const auto& b) { return a.forecast == b.forecast && a.ensemble == b.ensemble; });
}

// A run of days that the user named is meant to be judged, unless the rule says which periods must be.
void note_empty_periods(const std::vector<Period>& periods, Scorecard& card, CardObstacles& obstacles) {
  const std::vector<std::string> required = required_periods(card.rule);
  std::vector<std::string> lacking;
  for (const Period& period : periods) {
    if (std::ranges::find(card.periods, period.name) != card.periods.end()) continue;
    if (std::ranges::find(required, period.name) != required.end()) {
      lacking.push_back(period.name);
    } else if (required.empty() && !period.season) {
      obstacles.gaps.push_back(
          fmt::format("the period {} has no starts (leave it out, or require only the others)", period.name));
    } else if (!card.rule.periods.empty()) {
      card.notes.push_back(fmt::format("Not judged: the period {} has no starts.", period.name));
    }
  }
  if (lacking.empty()) return;
  const bool several = lacking.size() > 1;
  obstacles.gaps.push_back(fmt::format("the required {} {} {} no starts", several ? "periods" : "period",
                                       listed(lacking), several ? "have" : "has"));
}

// Counts the starts that no cell uses.
void note_unused_starts(const std::vector<SeriesPair>& pairs, const std::vector<Period>& periods,
                        std::vector<std::string>& notes) {
  std::set<DateTime> control_only;
  std::set<DateTime> candidate_only;
  std::set<DateTime> in_no_period;
  for (const SeriesPair& pair : pairs) {
    if (pair.whole_candidate == nullptr) continue;
    const auto add_unpaired = [&](const Series& whole, std::set<DateTime>& unpaired) {
      for (const StartSums& sums : whole.starts) {
        if (!std::ranges::binary_search(pair.control.starts, sums.start, {}, &StartSums::start)) {
          unpaired.insert(sums.start);
        } else if (std::ranges::none_of(periods,
                                        [&](const Period& period) { return period.holds(sums.start); })) {
          in_no_period.insert(sums.start);
        }
      }
    };
    add_unpaired(*pair.whole_control, control_only);
    add_unpaired(*pair.whole_candidate, candidate_only);
  }
  const auto note = [&](const std::set<DateTime>& starts, const char* why) {
    if (starts.empty()) return;
    notes.push_back(fmt::format("Left out: {} {}, the first {}.", counted(starts.size(), "start"), why,
                                format_time(*starts.begin())));
  };
  note(control_only, "missing from the candidate");
  note(candidate_only, "missing from the control");
  note(in_no_period, "in none of the periods");
}

void note_coverage(const std::vector<SeriesPair>& pairs, std::vector<std::string>& notes) {
  const Series* thinnest = nullptr;
  double least = 0.99;
  for (const SeriesPair& pair : pairs) {
    for (const StartSums& sums : pair.control.starts) {
      if (sums.forecast.coverage >= least) continue;
      least = sums.forecast.coverage;
      thinnest = &pair.control;
    }
  }
  if (thinnest == nullptr) return;
  notes.push_back(fmt::format("Missing values leave as little as {:.3g}% of a region to score, in {}.",
                              100 * least, series_label(*thinnest)));
}

}  // namespace

Scorecard judge_scorecard(const Scores& control, const Scores& candidate, const SignOffRule& rule) {
  check_rule(rule);
  const std::vector<SeriesPair> pairs = pair_series(control, candidate);
  if (const std::string difference = method_difference(control, candidate, pairs); !difference.empty()) {
    reject("scorecard", "control and candidate cannot be compared: " + difference,
           "Score both against one truth, with the same settings");
  }
  const Headline headline(rule, control, true);
  const std::vector<Period> periods = periods_of(rule);
  Scorecard card{.identical = std::ranges::all_of(pairs, same_sums), .rule = rule};
  CardObstacles obstacles;
  std::vector<Evidence> evidence;
  for (const Period& period : periods) {
    const std::size_t before = evidence.size();
    for (const SeriesPair& pair : pairs) {
      gather_period(pair, period, headline, control.convention, card, evidence, obstacles);
    }
    if (evidence.size() > before) card.periods.push_back(period.name);
  }
  note_empty_periods(periods, card, obstacles);
  for (const SeriesPair& pair : pairs) check_completeness(pair, candidate.holes_allowed, obstacles);
  card.cells = judge_cells(evidence);
  note_unused_starts(pairs, periods, card.notes);
  if (control.climatology.empty()) card.notes.emplace_back("Without a climatology, ACC was not judged.");
  note_coverage(pairs, card.notes);
  conclude(card, obstacles);
  if (const std::size_t unverified = std::max(control.missing_valid_times, candidate.missing_valid_times)) {
    const std::string gap = "The truth is missing at " + counted(unverified, "valid time");
    card.notes.push_back(gap + ", whose forecasts are left out.");
    card.reason += ". " + gap;
  }
  return card;
}

}  // namespace ensign
