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

std::vector<Scores> score_against_one_truth(ScoringInputs& inputs, const ScoringSetup& setup,
                                            const Comm& comm) {
  prepare_winds(inputs);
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

std::vector<Scores> score_inputs(ScoringInputs& inputs, const ScoringSetup& setup, const Comm& comm) {
  std::vector<Scores> sets = score_against_one_truth(inputs, setup, comm);
  if (!inputs.other_truth) return sets;
  std::swap(inputs.truth, *inputs.other_truth);
  std::vector<Scores> observed = score_against_one_truth(inputs, setup, comm);
  for (std::size_t set = 0; set < sets.size(); ++set) {
    for (std::string& note : observed[set].notes) {
      if (std::ranges::count(sets[set].notes, note) == 0) note.insert(0, "At the stations: ");
    }
    merge_scores(sets[set], observed[set], inputs.truth.name);
  }
  return sets;
}

struct Replicate {
  Dataset dataset;
  std::optional<int> number;
};

std::vector<Replicate> open_replicates(DatasetOpener& opener, const std::vector<std::string>& paths,
                                       OpenOptions options, bool runs_apart) {
  std::vector<Replicate> runs;
  try {
    runs.push_back({opener.open(paths, options)});
  } catch (const RepeatedTime&) {
    if (!runs_apart || paths.size() < 2) throw;
    for (const std::string& path : paths) {
      const Dataset& own =
          runs.emplace_back(Replicate{opener.open({path}, options), int(runs.size())}).dataset;
      // Files that only overlap are a mistake.
      const auto same_times = [](const Variable& a, const Variable& b) {
        return std::ranges::equal(a.times, b.times);
      };
      if (!std::ranges::equal(own.variables, runs[0].dataset.variables, same_times) ||
          own.replicates.size() > 1)
        throw;
    }
    return runs;
  }
  for (const int number : std::vector(runs[0].dataset.replicates)) {
    options.replicate = number;
    if (runs[0].number) runs.push_back({opener.open(paths, options)});
    runs.back().number = number;
  }
  return runs;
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
  for (const ForecastFiles& files : inputs.forecasts) {
    if (files.dataset.replicates.size() > 1)
      reject(files.dataset.name, "it holds several replicates", "Judge those with `ensign scorecard`");
  }
  return score_inputs(inputs, setup, Comm()).front();
}

std::vector<Scores> score_files(const std::vector<std::vector<std::string>>& sets, const ScoringSetup& setup,
                                const OpenDataset& open, const Comm& comm, bool runs_apart) {
  const std::optional<DateTime> start = parse_time(setup.start);
  if (!start && !setup.start.empty()) {
    reject("--start", fmt::format("'{}' is not a time", setup.start), "Write it as 2025-12-01T00");
  }
  DatasetOpener opener(setup, open);
  ScoringInputs inputs = open_truth(setup, opener);
  // Each replicate is scored as a set of its own.
  std::vector<std::pair<std::size_t, std::optional<int>>> owners;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const auto open_set = [&] {
      return open_replicates(opener, sets[set], {.infer_starts = !start && !setup.analyses}, runs_apart);
    };
    for (Replicate& run : blaming_forecast(set, open_set)) {
      inputs.forecasts.push_back({std::move(run.dataset), owners.size(), start});
      owners.emplace_back(set, run.number);
    }
  }
  inputs.sets = owners.size();
  require_independent_truth(inputs, setup);
  std::vector<Scores> scores(sets.size());
  try {
    std::vector<Scores> runs = score_inputs(inputs, setup, comm);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const auto& [set, number] = owners[run];
      if (number) set_replicate(runs[run], *number);
      merge_scores(scores[set], runs[run], inputs.forecasts[run].dataset.name);
    }
  } catch (ForecastFault& fault) {
    fault.set = owners[fault.set].first;
    throw;
  }
  return scores;
}

}  // namespace ensign
