#include "ensign/scorer.hpp"
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "io/open.hpp"
#include "jobs/score_report.hpp"
#include "jobs/score_sources.hpp"
#include "scoring/running_scores.hpp"
#include "store/sums_file.hpp"
#include "system/files.hpp"

namespace ensign {

struct Scorer::State {
  State(const ScoringSetup& setup, const GridCoordinates& grid)
      : own(setup, grid, open_dataset), truth_paths(scoring_inputs({}, setup)) {}

  Scores all() {
    Scores scores = own.scores(merged.series.empty());
    if (!merged.series.empty()) merge_scores(scores, merged, merged_paths.back());
    return scores;
  }

  RunningScores own;
  std::vector<std::string> truth_paths;
  Scores merged;
  std::vector<std::string> merged_paths;
};

Scorer::Scorer(const ScoringSetup& setup, const GridCoordinates& grid)
    : state_(std::make_shared<State>(setup, grid)) {}

void Scorer::add(const std::vector<ScorerField>& fields, const ForecastLabel& label) {
  state_->own.add(fields, label);
}

void Scorer::merge(const std::filesystem::path& sums) {
  const std::optional<Scores> more = read_sums(sums);
  if (!more) reject(sums.string(), "it is not a file of sums", "Give one that a Scorer or --save-sums wrote");
  // On copies, so that a refusal leaves the sums as they were.
  Scores own = state_->own.scores(false);
  merge_scores(own, *more, sums.string());
  Scores merged = state_->merged;
  merge_scores(merged, *more, sums.string());
  state_->merged = std::move(merged);
  state_->merged_paths.push_back(sums.string());
}

void Scorer::save(const std::filesystem::path& path) {
  for (const std::string& input : state_->truth_paths) protect_input(input, path);
  write_sums(path, state_->all());
}

Report Scorer::report() {
  std::vector<std::string> inputs = state_->merged_paths;
  inputs.insert(inputs.end(), state_->truth_paths.begin(), state_->truth_paths.end());
  return scores_report(state_->all(), inputs);
}

}  // namespace ensign
