#include "scoring/scorecard.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scoring/pairing.hpp"
#include "scoring/rule.hpp"
#include "scoring/uncertainty.hpp"

namespace ensign {
namespace {

constexpr double one_in_twenty = 0.05;
constexpr std::size_t fewest_starts = 10;

struct Evidence {
  CardCell cell;
  double loss = 0;
  Uncertainty uncertainty;
};

// What stands in the way of a pass, whatever the intervals say.
struct Obstacles {
  std::vector<std::string> faults;
  std::vector<std::string> gaps;
  bool lacks_starts = false;
};

void gather_period(const SeriesPair& pair, const Period& period, const Headline& headline,
                   Convention convention, std::vector<Evidence>& evidence, Obstacles& obstacles) {
  const SeriesPair part{within(pair.control, period), within(pair.candidate, period)};
  const Series own = within(*pair.whole_control, period);
  for (const Metric metric : judged_metrics) {
    const bool decides = headline.holds(own.key, metric);
    if (const std::optional<Loss> loss = loss_of(part, metric, convention)) {
      const CardCell cell{own.key, field_label(own),           period.name,   metric,
                          decides, part.control.starts.size(), loss->control, loss->candidate};
      evidence.push_back({cell, loss->estimate.value, uncertainty_of(loss->estimate)});
    } else if (decides && std::isfinite(score_of(own, metric, convention))) {
      add_note(obstacles.gaps, fmt::format("the candidate has no {} of {} in {}", metric_label(metric),
                                           series_label(own), period.name));
    }
  }
}

// The starts that a candidate lacks may be those that went wrong.
void check_completeness(const SeriesPair& pair, bool holes_allowed, Obstacles& obstacles) {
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

// A pass needs each cell's own bound. A fail picks the worst of many cells, so they share the risk.
CardCell judge_cell(const Evidence& evidence, const SignOffRule& rule, std::size_t cells,
                    std::size_t headlines) {
  CardCell cell = evidence.cell;
  const double loss = evidence.loss;
  const Uncertainty& uncertainty = evidence.uncertainty;
  const auto reach = [&](double chance) { return std::isinf(loss) ? 0 : uncertainty.half_width(chance); };
  const double margin = margin_of(rule, cell.metric);
  const double failing_risk = one_in_twenty / static_cast<double>(cell.headline ? headlines : cells);

  cell.change = change_of(loss, cell.metric);
  cell.low = change_of(loss - reach(one_in_twenty), cell.metric);
  cell.high = change_of(loss + reach(one_in_twenty), cell.metric);
  if (cell.metric == Metric::acc) std::swap(cell.low, cell.high);
  cell.inflation = uncertainty.inflation;
  // Below this a change is the rounding of the sums themselves.
  const double size = std::abs(loss) > 1e-12 ? std::abs(loss) : 0;
  const int sureness = size > reach(one_in_twenty / 2 / static_cast<double>(cells)) ? 2
                       : size > reach(one_in_twenty / 2)                            ? 1
                                                                                    : 0;
  cell.significance = loss > 0 ? sureness : -sureness;

  if (loss - reach(failing_risk) > margin) {
    cell.standing = Standing::beyond;
  } else if (loss + reach(one_in_twenty) <= margin && cell.starts >= fewest_starts) {
    cell.standing = Standing::within;
  } else if (std::isfinite(uncertainty.standard_error) && std::isfinite(loss)) {
    cell.starts_needed = std::max(
        fewest_starts,
        uncertainty.starts_for(std::abs(margin - loss), loss > margin ? failing_risk : one_in_twenty));
  } else {
    cell.starts_needed = std::max(fewest_starts, cell.starts + 1);
  }
  return cell;
}

std::string cell_in_words(const CardCell& cell, const SignOffRule& rule) {
  const std::string score = fmt::format("{} of {} at {:g} h ({}, {})", metric_label(cell.metric), cell.field,
                                        in_hours(cell.key.lead), cell.key.region, cell.period);
  if (!std::isfinite(cell.candidate)) return score + " is undefined";
  const std::string interval = std::isfinite(cell.high - cell.low)
                                   ? fmt::format(" ({} to {})", change_in_words(cell.low, cell.metric),
                                                 change_in_words(cell.high, cell.metric))
                                   : "";
  return fmt::format("{} changes by {}{} against a margin of {}", score,
                     change_in_words(cell.change, cell.metric), interval,
                     change_in_words(change_of(margin_of(rule, cell.metric), cell.metric), cell.metric));
}

std::string why_undecided(const CardCell& cell, const SignOffRule& rule) {
  const bool looks_beyond =
      cell.metric == Metric::acc ? cell.high < -rule.acc_margin : cell.low > rule.rmse_margin;
  return looks_beyond ? ", which among so many scores could still be chance" : "";
}

// The headline cells of one standing, the furthest towards or beyond its margin first.
std::vector<const CardCell*> headline_cells(const Scorecard& card, Standing standing) {
  std::vector<const CardCell*> cells;
  for (const CardCell& cell : card.cells) {
    if (cell.headline && cell.standing == standing) cells.push_back(&cell);
  }
  std::ranges::stable_sort(cells, std::greater(), [&](const CardCell* cell) {
    const double worst = standing == Standing::beyond  ? cell->change
                         : cell->metric == Metric::acc ? cell->low
                                                       : cell->high;
    const double share = cell->metric == Metric::acc ? -worst / std::max(card.rule.acc_margin, 1e-12)
                                                     : worst / std::max(card.rule.rmse_margin, 1e-12);
    return std::isnan(share) ? INFINITY : share;
  });
  return cells;
}

void conclude(Scorecard& card, std::size_t headlines, const Obstacles& obstacles) {
  const auto beyond = headline_cells(card, Standing::beyond);
  const auto undecided = headline_cells(card, Standing::undecided);
  const std::string all = counted(headlines, "headline score");
  if (!obstacles.faults.empty() || !beyond.empty()) {
    card.outcome = Scorecard::Outcome::fail;
    card.reason = !obstacles.faults.empty()
                      ? obstacles.faults.front()
                      : fmt::format("beyond the margin in {} of {}; at worst, {}", beyond.size(), all,
                                    cell_in_words(*beyond.front(), card.rule));
    return;
  }
  for (const CardCell* cell : undecided)
    card.starts_needed = std::max(card.starts_needed, cell->starts_needed);
  if (!obstacles.gaps.empty()) {
    card.reason = listed(obstacles.gaps, 2);
  } else if (!undecided.empty()) {
    const CardCell& shortest = **std::ranges::min_element(undecided, {}, &CardCell::starts);
    const std::string why =
        shortest.starts < fewest_starts
            ? fmt::format("{} has {}, and fewer than {} never pass", shortest.period,
                          counted(shortest.starts, "start"), fewest_starts)
            : cell_in_words(*undecided.front(), card.rule) + why_undecided(*undecided.front(), card.rule);
    card.reason = fmt::format("undecided in {} of {}: {}; about {} starts in each period would decide",
                              undecided.size(), all, why, card.starts_needed.value_or(fewest_starts));
  } else {
    card.outcome = Scorecard::Outcome::pass;
    card.reason =
        fmt::format("within the margins in {} in {}; ", all, listed(card.periods)) +
        (card.identical
             ? "every score equals the control's"
             : "at worst, " + cell_in_words(*headline_cells(card, Standing::within).front(), card.rule));
  }
}

bool same_sums(const SeriesPair& pair) {
  return std::ranges::equal(
      pair.whole_control->starts, pair.candidate.starts,
      [](const auto& a, const auto& b) { return a.forecast == b.forecast && a.ensemble == b.ensemble; });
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
  const std::vector<std::string> required = required_periods(rule);
  Scorecard card{.identical = std::ranges::all_of(pairs, same_sums), .rule = rule};
  Obstacles obstacles;
  std::vector<Evidence> evidence;
  for (const Period& period : periods) {
    const std::size_t before = evidence.size();
    for (const SeriesPair& pair : pairs) {
      gather_period(pair, period, headline, control.convention, evidence, obstacles);
    }
    if (evidence.size() > before) {
      card.periods.push_back(period.name);
    } else if (std::ranges::find(required, period.name) != required.end()) {
      obstacles.gaps.push_back(fmt::format("the required period {} has no starts", period.name));
    }
  }
  for (const SeriesPair& pair : pairs) check_completeness(pair, candidate.holes_allowed, obstacles);
  const auto headlines = static_cast<std::size_t>(
      std::ranges::count_if(evidence, [](const Evidence& e) { return e.cell.headline; }));
  if (headlines == 0) {
    reject("scorecard", "control and candidate share no headline score with a start in any period",
           "Give both the same starts, variables and lead times, and check the periods");
  }
  for (const Evidence& own : evidence)
    card.cells.push_back(judge_cell(own, rule, evidence.size(), headlines));
  note_unused_starts(pairs, periods, card.notes);
  if (control.climatology.empty()) card.notes.emplace_back("Without a climatology, ACC was not judged.");
  conclude(card, headlines, obstacles);
  if (obstacles.lacks_starts && obstacles.gaps.empty())
    card.reason += "; the candidate lacks some of the control's starts";
  return card;
}

}  // namespace ensign
