#include "scoring/campaign.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scoring/assemble.hpp"
#include "scoring/inputs.hpp"

namespace ensign {
namespace {

// A forecast would be its own truth at every lead time, and beat any control.
void require_independent_truth(const ScoringInputs& inputs, const ScoringSetup& setup) {
  const auto is_truth = [&](const ForecastFiles& files) {
    return std::ranges::equal(files.dataset.files, inputs.truth.files,
                              [](const std::string& a, const std::string& b) {
                                std::error_code unknown;
                                return a == b || std::filesystem::equivalent(a, b, unknown);
                              });
  };
  if (setup.truth_member || setup.analyses || !is_truth(inputs.forecasts.back()) ||
      is_truth(inputs.forecasts.front()))
    return;
  reject(inputs.truth.name,
         "it is both the candidate and the truth, so each forecast would be scored against itself",
         "To verify against its own analyses, give a file of its lead time 0 alone as the truth");
}

std::vector<Scores> score_inputs(const ScoringInputs& inputs, const ScoringSetup& setup, const Comm& comm) {
  const DeviceChoice device = parse_device(setup.device);
  PlanCache cache;
  const ScorePlan plan = plan_scores(inputs, setup, cache);
  TaskResults results = run_tasks(plan, device, comm);
  count_extra_holes(plan, results);
  std::vector<Scores> sets;
  for (std::size_t set = 0; set < inputs.sets; ++set) {
    Scores& scores = sets.emplace_back(assemble_scores(plan, results, set, setup.allow_missing));
    label_scores(inputs, setup, plan.climatology_kind, scores);
    for (const std::string& note :
         std::ranges::find(inputs.forecasts, set, &ForecastFiles::set)->dataset.notes) {
      add_once(scores.notes, "Forecast: " + note);
    }
  }
  return sets;
}

}  // namespace

Scores score_campaign(const std::vector<StartedForecast>& forecasts, const ScoringSetup& setup,
                      const OpenDataset& open) {
  std::set<DateTime> starts;
  for (const StartedForecast& forecast : forecasts) starts.insert(forecast.start);
  ensure(!starts.empty() && starts.size() == forecasts.size(), "a campaign has starts, and they differ");
  DatasetOpener opener(setup, open);
  ScoringInputs inputs = open_truth(setup, opener);
  inputs.complete = true;
  for (const StartedForecast& forecast : forecasts) {
    inputs.forecasts.push_back(
        {blaming_forecast(0, [&] { return opener.open(forecast.paths); }), 0, forecast.start});
  }
  return score_inputs(inputs, setup, Comm()).front();
}

std::vector<Scores> score_files(const std::vector<std::vector<std::string>>& sets, const ScoringSetup& setup,
                                const OpenDataset& open, const Comm& comm) {
  const std::optional<DateTime> start = parse_time(setup.start);
  if (!start && !setup.start.empty()) {
    reject("--start", fmt::format("'{}' is not a time", setup.start), "Write it as 2025-12-01T00");
  }
  DatasetOpener opener(setup, open);
  ScoringInputs inputs = open_truth(setup, opener);
  inputs.sets = sets.size();
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const auto open_set = [&] { return opener.open(sets[set], !start && !setup.analyses); };
    inputs.forecasts.push_back({blaming_forecast(set, open_set), set, start});
  }
  require_independent_truth(inputs, setup);
  return score_inputs(inputs, setup, comm);
}

}  // namespace ensign
