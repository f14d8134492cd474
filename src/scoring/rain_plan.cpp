#include "scoring/rain_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace ensign {
namespace {

std::vector<FieldSource> seeps_climatology(const ScoredVariable& field) {
  if (!field.climatology) return {};
  std::vector<FieldSource> sources;
  for (const char* ending : {"_seeps_dry_fraction", "_seeps_threshold"}) {
    const NamedField& mean = field.climatology->named;
    const Variable* variable = mean.dataset->find(mean.variable->name + ending);
    if (variable == nullptr || variable->grid != mean.variable->grid ||
        !std::ranges::equal(variable->times, mean.variable->times))
      return {};
    sources.push_back({{mean.dataset, variable},
                       sources.empty() ? Conversion() : field.climatology->conversion,
                       field.climatology->regridder});
  }
  return sources;
}

}  // namespace

std::vector<std::size_t> plan_rain(ScoredVariable& field, const MatchedField& match,
                                   const std::vector<ThresholdChoice>& choices,
                                   std::vector<std::string>& notes) {
  const NamedField& truth = match.truth;
  field.series.thresholds = default_thresholds(truth);
  std::vector<std::size_t> used;
  for (std::size_t at = 0; at < choices.size(); ++at) {
    if (!goes_by(choices[at].name, truth) && !goes_by(choices[at].name, match.forecasts.front().named))
      continue;
    field.series.thresholds = choices[at].values;
    used.push_back(at);
  }
  if (const std::optional<double> millimetre = millimetre_in(truth)) {
    field.dry = dry_millimetres * *millimetre;
    field.rain_climatology = seeps_climatology(field);
    if (truth.units.empty())
      add_once(notes, fmt::format("{} has no units: its thresholds take it to be in metres.", truth.label()));
  } else if (truth.quantity == "total_precipitation") {
    add_once(notes, fmt::format("{} has no SEEPS and no thresholds of its own, since its units are unknown.",
                                truth.label()));
  }
  return used;
}

const RainClimate* climate_from_truth(const ScoredVariable& field, const TimeMatcher& matcher,
                                      const TimeMatcher::Match& match, PlanCache& cache) {
  constexpr std::size_t most_bytes = 160U << 20U;
  const Variable& truth = *field.truth.named.variable;
  const std::optional<DateTime> first = truth.times.front().valid;
  const std::optional<DateTime> last = truth.times.back().valid;
  if (!first || !last) return nullptr;
  const int year = elapsed(*first, *last, truth.calendar) > std::chrono::days(731) ? match.typical.year : 0;
  // A truth of one step for the period is the same whatever the forecast takes its length to be.
  const Duration length = match.truth.terms.empty() ? Duration(0) : match.length;
  const auto [entry, is_new] =
      cache.rain_climates.try_emplace({&truth, field.truth.named.level_index, field.grid, length, year});
  std::optional<RainClimate>& climate = entry->second;
  if (!is_new) return climate ? &*climate : nullptr;

  std::set<DateTime> ends;
  for (const TimeStep& step : truth.times) {
    if (step.valid && (year == 0 || step.valid->year == year)) ends.insert(*step.valid);
  }
  std::vector<TimePick> periods;
  for (const DateTime& end : ends) {
    if (std::optional<TimePick> pick = matcher.truth_until({0, end, {}, end}, match.length))
      periods.push_back(std::move(*pick));
  }
  const std::size_t cells = field.grid->grid().cells;
  const std::size_t count =
      std::min(periods.size(), std::clamp<std::size_t>(most_bytes / sizeof(float) / cells, 30, 1000));
  if (count < fewest_climate_periods) {
    add_once(cache.notes, fmt::format("No SEEPS for {}: its climate takes at least {} periods of the truth.",
                                      truth.name, fewest_climate_periods));
    return nullptr;
  }
  add_once(cache.notes, fmt::format("SEEPS of {} takes each place's climate from {} periods of the truth.",
                                    truth.name, count));
  ScoredField values;
  FieldBuffer scratch;
  return &climate.emplace(rain_climate(count, cells, field.dry.value(), [&](std::size_t at) {
    values.read(field.truth, periods[at * periods.size() / count], field.truth.members.front(), cells,
                scratch);
    return values.view();
  }));
}

}  // namespace ensign
