#include "scoring/rerun.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/distributions.hpp"

namespace ensign {
namespace {

// No rerun excuses more, so that one with a bust in it cannot pass a broken model.
constexpr double widest_margin = 0.1;

std::vector<Evidence> rerun_evidence(const Scores& control, const Scores& rerun, const SignOffRule& rule) {
  const std::vector<SeriesPair> pairs = pair_series(control, rerun);
  if (const std::string difference = method_difference(control, rerun, pairs); !difference.empty())
    reject("rerun", "it and the control cannot be compared: " + difference,
           "Score both against one truth, with the same settings");
  Scorecard card{.rule = rule};
  CardObstacles obstacles;
  std::vector<Evidence> evidence = gather_evidence(control, pairs, card, obstacles);
  std::erase_if(evidence,
                [](const Evidence& own) { return !own.cell.headline || own.cell.starts < fewest_starts; });
  const char* remedy =
      "Give the control's own forecasts from the same starts, each perturbed at the level of rounding";
  if (!obstacles.faults.empty()) reject("rerun", obstacles.faults.front(), remedy);
  if (evidence.empty())
    reject("rerun",
           fmt::format("it shares no headline score with the control at {} starts or more", fewest_starts),
           remedy);
  if (std::ranges::all_of(evidence, [](const Evidence& own) { return own.loss == 0; }))
    reject("rerun", "its scores equal the control's", remedy);
  for (const Evidence& own : evidence) {
    if (std::abs(own.loss) - own.reach(0.005 / double(evidence.size())) <= own.margin) continue;
    reject(
        "rerun",
        fmt::format("its {} of {} differs from the control's by {}, which is more than noise", own.cell.score,
                    own.cell.field, change_in_words(change_of(own.loss, own.cell.metric), own.cell.metric)),
        remedy);
  }
  return evidence;
}

}  // namespace

void widen_margins(const Scores& control, const Scores& rerun, std::vector<Evidence>& evidence,
                   Scorecard& card) {
  const std::vector<Evidence> reruns = rerun_evidence(control, rerun, card.rule);
  const auto key_of = [](const CardCell& cell) {
    return std::tuple(cell.period, cell.key, cell.metric, cell.threshold);
  };
  std::map<decltype(key_of(reruns[0].cell)), const Evidence*> by_cell;
  for (const Evidence& own : reruns) by_cell[key_of(own.cell)] = &own;

  std::size_t widened = 0;
  const Evidence* widest = nullptr;
  for (Evidence& own : evidence) {
    const auto found = by_cell.find(key_of(own.cell));
    if (!own.cell.headline || found == by_cell.end() || own.cell.starts < fewest_starts) continue;
    Uncertainty noise = found->second->uncertainty;
    noise.standard_error *= std::sqrt(double(noise.starts) / double(own.cell.starts));
    noise.starts = own.cell.starts;
    // A pass takes the interval's width, and room for the unluckiest of all the headline scores.
    const double luck =
        student_beyond(one_in_twenty / double(reruns.size()), std::max(3.0, double(noise.starts) / 4));
    const double needed =
        std::min(widest_margin, noise.half_width(one_in_twenty) + luck * noise.standard_error);
    if (!(needed > own.margin)) continue;
    own.margin = needed;
    ++widened;
    if (widest == nullptr || needed > widest->margin) widest = &own;
  }
  card.widening = "The rerun's noise lies within the margins, which stay as they are";
  if (widest == nullptr) return;
  const CardCell& cell = widest->cell;
  card.widening = fmt::format("The rerun's noise widens {}, at most to {} ({} of {} at {:g} h)",
                              counted(widened, "margin"),
                              change_in_words(change_of(widest->margin, cell.metric), cell.metric),
                              cell.score, cell.field, in_hours(cell.key.lead));
}

}  // namespace ensign
