#include "scoring/margins.hpp"

#include <cmath>

#include "core/error.hpp"
#include "scoring/rule.hpp"

namespace ensign {
namespace {

struct WorstScore {
  double share = 0;  // of its margin
  bool beyond = false;
  std::string words;
};

std::string in_words(const Series& series, Metric metric, const Loss& loss, double margin) {
  const std::string score = fmt::format("{} of {}", metric_label(metric), series_label(series));
  if (!std::isfinite(loss.candidate)) return score + " is undefined";
  return fmt::format("{} changes by {} ({:.4g} to {:.4g}), {} the margin of {}", score,
                     change_in_words(change_of(loss.estimate.value, metric), metric), loss.control,
                     loss.candidate, loss.estimate.value <= margin ? "within" : "beyond",
                     change_in_words(change_of(margin, metric), metric));
}

}  // namespace

MarginGate margin_gate(const Scores& control, const Scores& candidate, const SignOffRule& rule) {
  check_rule(rule);
  if (const std::string difference = setup_difference(control, candidate); !difference.empty()) {
    reject("scores", "the two sets cannot be compared: " + difference, "Score both with the same settings");
  }
  const Headline headline(rule, control, false);
  std::optional<WorstScore> worst;
  for (const SeriesPair& pair : pair_series(control, candidate)) {
    if (pair.whole_candidate == nullptr)
      return {false, "it has no forecast of " + series_label(pair.control)};
    if (const auto start = first_other_mask(pair, candidate.holes_allowed)) {
      return {false, fmt::format("its missing values are not the control's in {}, from {}",
                                 series_label(pair.control), format_time(*start))};
    }
    for (const Metric metric : judged_metrics()) {
      if (!headline.holds(pair.control.key, metric)) continue;
      const std::optional<Loss> loss = loss_of(pair, metric, control.convention);
      if (!loss) continue;
      const double margin = margin_of(rule, metric);
      const bool beyond = !(loss->estimate.value <= margin);
      const double share = loss->estimate.value / std::max(margin, 1e-12);
      if (!worst || std::pair(beyond, share) > std::pair(worst->beyond, worst->share)) {
        worst = WorstScore{share, beyond, in_words(pair.control, metric, *loss, margin)};
      }
    }
  }
  if (!worst)
    reject("scores", "there is no score to hold to the margins", "Check the headline and the truth");
  return {!worst->beyond, worst->beyond ? worst->words : "at worst, " + worst->words};
}

}  // namespace ensign
