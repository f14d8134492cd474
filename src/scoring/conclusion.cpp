#include "scoring/conclusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "scoring/pairing.hpp"
#include "scoring/rule.hpp"
#include "scoring/uncertainty.hpp"

namespace ensign {
namespace {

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

// The headline cells of one standing, the furthest towards or beyond its margin first.
std::vector<const CardCell*> headline_cells(const Scorecard& card, Standing standing) {
  std::vector<const CardCell*> cells;
  for (const CardCell& cell : card.cells) {
    if (cell.headline && cell.standing == standing) cells.push_back(&cell);
  }
  std::ranges::stable_sort(cells, std::greater(), [&](const CardCell* cell) {
    const double worst = standing == Standing::beyond             ? cell->change
                         : sense_of(cell->metric) == Sense::skill ? cell->low
                                                                  : cell->high;
    const double share = sense_of(cell->metric) == Sense::skill
                             ? -worst / std::max(card.rule.acc_margin, 1e-12)
                             : worst / std::max(card.rule.rmse_margin, 1e-12);
    return std::isnan(share) ? INFINITY : share;
  });
  return cells;
}

bool leans_beyond(const CardCell& cell, const SignOffRule& rule) {
  return sense_of(cell.metric) == Sense::skill ? cell.change < -rule.acc_margin
                                               : cell.change > rule.rmse_margin;
}

// One cell beyond its margin fails the card, so the clearest decides. A pass waits for the least clear.
const CardCell& deciding_cell(const std::vector<const CardCell*>& undecided, const SignOffRule& rule) {
  return **std::ranges::max_element(undecided, {}, [&](const CardCell* cell) {
    const auto needed = static_cast<double>(cell->starts_needed.value_or(0));
    return leans_beyond(*cell, rule) ? std::pair(true, -needed) : std::pair(false, needed);
  });
}

std::string why_undecided(const std::vector<const CardCell*>& undecided, const Scorecard& card) {
  const CardCell& shortest = **std::ranges::min_element(undecided, {}, &CardCell::starts);
  const std::size_t needed = card.starts_needed.value_or(fewest_starts);
  const std::string outlook = fmt::format("{} {} starts in each period would decide",
                                          needed < most_starts_quoted ? "About" : "Only over", needed);
  if (shortest.starts < fewest_starts) {
    return fmt::format("{} has {}, and fewer than {} never pass. {}", shortest.period,
                       counted(shortest.starts, "start"), fewest_starts, outlook);
  }
  const CardCell& cell = deciding_cell(undecided, card.rule);
  return fmt::format("{}{}. {}", cell_in_words(cell, card.rule),
                     leans_beyond(cell, card.rule) ? ", which could still be chance" : "", outlook);
}

}  // namespace

void conclude(Scorecard& card, const CardObstacles& obstacles) {
  const auto beyond = headline_cells(card, Standing::beyond);
  const auto undecided = headline_cells(card, Standing::undecided);
  const auto inside = headline_cells(card, Standing::within);
  const std::string all = counted(beyond.size() + undecided.size() + inside.size(), "headline score");
  if (!obstacles.faults.empty()) {
    card.outcome = Scorecard::Outcome::fail;
    card.reason = obstacles.faults.front();
    return;
  }
  if (!beyond.empty()) {
    card.outcome = Scorecard::Outcome::fail;
    card.reason = fmt::format("it is beyond the margin in {} of {}. At worst, {}", beyond.size(), all,
                              cell_in_words(*beyond.front(), card.rule));
    return;
  }
  if (!undecided.empty()) card.starts_needed = deciding_cell(undecided, card.rule).starts_needed;
  if (!obstacles.gaps.empty()) {
    card.reason = listed(obstacles.gaps, 2);
    return;
  }
  if (!undecided.empty()) {
    card.reason =
        fmt::format("it is undecided in {} of {}. {}", undecided.size(), all, why_undecided(undecided, card));
  } else {
    card.outcome = Scorecard::Outcome::pass;
    card.reason = fmt::format("it is within the margins in {} of {}. {}", all, listed(card.periods),
                              card.identical ? "Each equals the control's"
                                             : "At worst, " + cell_in_words(*inside.front(), card.rule));
  }
  if (obstacles.lacks_starts) card.reason += ". The candidate lacks some of the control's starts";
}

}  // namespace ensign
