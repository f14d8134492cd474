#include "scoring/campaign.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scoring/assemble.hpp"

namespace ensign {
namespace {

// Opens datasets so that equal grids are one object, and so share their regridding and regions.
class DatasetOpener {
 public:
  DatasetOpener(const ScoringSetup& setup, OpenDataset open)
      : open_(std::move(open)), grid_file_(setup.grid_file) {}

  Dataset open(const std::vector<std::string>& paths, bool infer_starts = false) {
    Dataset dataset =
        open_(paths, {.grid_file = grid_file_, .infer_starts = infer_starts, .grid_file_is_shared = true});
    std::shared_ptr<const Grid> replaced;
    std::shared_ptr<const Grid> replacement;
    for (Variable& variable : dataset.variables) {
      if (variable.grid != replaced) replacement = known_equal(replaced = variable.grid);
      variable.grid = replacement;
    }
    return dataset;
  }

 private:
  std::shared_ptr<const Grid> known_equal(const std::shared_ptr<const Grid>& grid) {
    const auto known = std::ranges::find_if(grids_, [&](const auto& other) {
      return other->kind == grid->kind && other->weight_source == grid->weight_source &&
             other->has_positions() == grid->has_positions() && same_cells(*other, *grid) &&
             (grid->weight_source == "coordinates" || other->weights == grid->weights);
    });
    return known != grids_.end() ? *known : grids_.emplace_back(grid);
  }

  OpenDataset open_;
  std::filesystem::path grid_file_;
  std::vector<std::shared_ptr<const Grid>> grids_;
};

// Sums are kept and passed on, so they name a local file without its directory.
std::string short_name(const std::vector<std::string>& paths) {
  std::string name = paths.front();
  while (name.size() > 1 && name.ends_with('/')) name.pop_back();
  name = std::filesystem::path(
             name.substr(0, name.find("://") == std::string::npos ? name.size() : name.find('?')))
             .filename();
  return paths.size() == 1 ? name : fmt::format("{} and {} more", name, paths.size() - 1);
}

ScoringInputs open_truth(const ScoringSetup& setup, DatasetOpener& opener) {
  parse_convention(setup.convention);
  const std::vector<Region> regions = parse_regions(setup.regions);
  if (setup.truth.empty())
    reject("truth", "none is given", "Give the analyses to score against with --truth");
  ScoringInputs inputs{.truth = opener.open(setup.truth)};
  if (!setup.climatology.empty()) inputs.climatology = opener.open({setup.climatology});
  for (const Region& region : regions) {
    if (!region.mask_file.empty()) inputs.masks.emplace(region.mask_file, opener.open({region.mask_file}));
  }
  return inputs;
}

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
  const ScorePlan plan = plan_scores(inputs, setup);
  TaskResults results = run_tasks(plan, device, comm);
  count_extra_holes(plan, results);
  std::vector<Scores> sets;
  for (std::size_t set = 0; set < inputs.sets; ++set) {
    Scores& scores = sets.emplace_back(assemble_scores(plan, results, set, setup.allow_missing));
    scores.convention = parse_convention(setup.convention);
    scores.truth = !setup.truth_label.empty() ? setup.truth_label
                   : inputs.truth.is_era5     ? "ERA5"
                                              : short_name(setup.truth);
    if (setup.truth_member) scores.truth += fmt::format(", member {}", *setup.truth_member);
    if (inputs.climatology) {
      scores.climatology = fmt::format("{} ({})", short_name({setup.climatology}), plan.climatology_kind);
    }
    for (const std::string& note : inputs.truth.notes) add_once(scores.notes, "Truth: " + note);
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
