#include "scoring/conclusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "scoring/loss.hpp"

namespace ensign {
namespace {

std::string cell_in_words(const CardCell& cell) {
  if (!std::isfinite(cell.candidate)) return cell_label(cell) + " is undefined";
  const auto words = [&](double change) { return change_in_words(change, cell.metric); };
  const std::string interval = std::isfinite(cell.high - cell.low)
                                   ? fmt::format(" ({} to {})", words(cell.low), words(cell.high))
                                   : "";
  const Sense sense = sense_of(cell.metric);
  if (sense != Sense::offset && sense != Sense::ratio)
    return fmt::format("{} changes by {}{} against a margin of {}", cell_label(cell), words(cell.change),
                       interval, words(cell.margin));
  return fmt::format(
      "{} goes from {} to {}, so that its distance from the ideal changes by {}{}{} against a margin of {}",
      cell_label(cell), format_number(cell.control), format_number(cell.candidate), words(cell.change),
      sense == Sense::offset ? " of the RMSE" : "", interval, words(cell.margin));
}

std::vector<const CardCell*> cells_where(const Scorecard& card, bool headline,
                                         std::optional<Standing> standing) {
  std::vector<const CardCell*> cells;
  for (const CardCell& cell : card.cells) {
    if (cell.headline == headline && cell.standing == standing.value_or(cell.standing))
      cells.push_back(&cell);
  }
  return cells;
}

/// The one whose bound lies nearest to its margin.
const CardCell& closest_call(const std::vector<const CardCell*>& cells) {
  return **std::ranges::max_element(cells, {}, [](const CardCell* cell) {
    return (sense_of(cell->metric) == Sense::skill ? -cell->low : cell->high) /
           std::max(std::abs(cell->margin), 1e-12);
  });
}

// One cell beyond its margin fails the card, so the clearest decides. A pass waits for the least clear.
const CardCell& deciding_cell(const std::vector<const CardCell*>& undecided) {
  return **std::ranges::max_element(undecided, {}, [&](const CardCell* cell) {
    const double sign = cell->share_of_margin > 1 ? -1 : 1;
    return std::tuple(cell->share_of_margin > 1, sign * double(cell->seeds_needed.value_or(0)),
                      sign * double(cell->starts_needed.value_or(0)));
  });
}

std::string why_undecided(const std::vector<const CardCell*>& undecided, const Scorecard& card) {
  const CardCell& shortest = **std::ranges::min_element(undecided, {}, &CardCell::starts);
  const std::size_t needed = card.starts_needed.value_or(fewest_starts);
  const std::string seeds = card.seeds_needed ? fmt::format(" and {} seeds a side", *card.seeds_needed) : "";
  const std::string outlook =
      fmt::format("{} {} starts in {}{} would decide", needed < most_starts_quoted ? "About" : "Only over",
                  needed, card.pooled ? "all" : "each period", seeds);
  if (shortest.starts < fewest_starts)
    return fmt::format("{} has {}, and fewer than {} never pass. {}", shortest.period,
                       counted(shortest.starts, "start"), fewest_starts, outlook);
  const CardCell& cell = deciding_cell(undecided);
  return fmt::format("{}{}. {}", cell_in_words(cell),
                     cell.share_of_margin > 1 ? ", which could still be chance" : "", outlook);
}

std::string why_failed(const Scorecard& card, const std::string& all_headline) {
  const std::size_t headline = cells_where(card, true, Standing::beyond).size();
  const std::size_t harmed = cells_where(card, false, Standing::beyond).size();
  std::vector<std::string> counts;
  if (headline > 0) counts.push_back(fmt::format("{} of {}", headline, all_headline));
  if (harmed > 0)
    counts.push_back(
        fmt::format("{} of {}", harmed,
                    counted(cells_where(card, false, {}).size(), "check for harm", "checks for harm")));
  const std::vector<const CardCell*> losses = largest_losses(card, 3);
  std::vector<std::string> next;
  for (const CardCell* cell : std::span(losses).subspan(1)) {
    if (cell->standing == Standing::beyond)
      next.push_back(fmt::format("{}, {}", cell_label(*cell), change_in_words(cell->change, cell->metric)));
  }
  return fmt::format("it is beyond the margin in {}. At worst, {}{}{}", join(counts, " and in "),
                     cell_in_words(*losses.front()), next.empty() ? "" : ". Next come ",
                     join(next, "; and "));
}

std::string harm_in_words(const Scorecard& card) {
  const std::size_t checks = cells_where(card, false, {}).size();
  if (checks == 0 || card.identical) return {};
  std::string none = fmt::format(". No harm is shown in {}", counted(checks, "other score"));
  const std::vector<const CardCell*> losses = largest_losses(card, 1);
  if (losses.empty() || losses[0]->headline || losses[0]->share_of_margin < 0.5) return none;
  return fmt::format("{}, though {}{}", none, cell_in_words(*losses[0]),
                     losses[0]->share_of_margin > 1 ? ", which among so many could be chance" : "");
}

}  // namespace

std::string cell_label(const CardCell& cell) {
  return fmt::format("{} of {} at {:g} h ({}, {})", cell.score, cell.field, in_hours(cell.key.lead),
                     place_label(cell.key), cell.period);
}

void conclude(Scorecard& card, const CardObstacles& obstacles) {
  const auto undecided = cells_where(card, true, Standing::undecided);
  const std::string all = counted(cells_where(card, true, {}).size(), "headline score");
  if (!obstacles.faults.empty() ||
      std::ranges::count(card.cells, Standing::beyond, &CardCell::standing) > 0) {
    card.outcome = Scorecard::Outcome::fail;
    card.reason = obstacles.faults.empty() ? why_failed(card, all) : obstacles.faults.front();
    return;
  }
  if (!undecided.empty()) {
    card.starts_needed = deciding_cell(undecided).starts_needed;
    card.seeds_needed = deciding_cell(undecided).seeds_needed;
  }
  if (!obstacles.gaps.empty()) {
    card.reason = listed(obstacles.gaps, 2);
    return;
  }
  if (!undecided.empty()) {
    card.reason =
        fmt::format("it is undecided in {} of {}. {}", undecided.size(), all, why_undecided(undecided, card));
    if (card.widening.empty() && !card.seeds_needed && card.starts_needed > fewest_starts) {
      card.notes.push_back(
          fmt::format("To decide with the starts at hand: {}--margin sets margins by variable and lead time, "
                      "and --rerun takes them from a perturbed rerun of the control.",
                      card.periods.size() > 1 && !card.pooled ? "--pool judges the periods together, " : ""));
    }
  } else {
    card.outcome = Scorecard::Outcome::pass;
    card.reason =
        fmt::format("it is within the margins in {} of {}{}. {}{}", all, listed(card.periods),
                    card.pooled ? " together" : "",
                    card.identical ? "Each equals the control's"
                                   : "At worst, " + cell_in_words(closest_call(cells_where(card, true, {}))),
                    harm_in_words(card));
  }
  if (obstacles.lacks_starts) card.reason += ". The candidate lacks some of the control's starts";
}

}  // namespace ensign
