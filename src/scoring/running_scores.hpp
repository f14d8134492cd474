#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>
#include "scoring/assemble.hpp"
#include "scoring/held_fields.hpp"
#include "scoring/inputs.hpp"

namespace ensign {

/// Sums forecasts that come a few fields at a time. ensign/scorer.hpp has the contract.
class RunningScores {
 public:
  RunningScores(ScoringSetup setup, const GridCoordinates& grid, const OpenDataset& open);

  void add(const std::vector<ScorerField>& fields, const ForecastLabel& label);
  /// With the ensembles that still wait. If `required`, rejects sums that lack what the set-up asks for.
  Scores scores(bool required);

 private:
  struct Forecast {
    DateTime start;
    Duration lead{};
    std::optional<int> replicate;

    [[nodiscard]] std::string name() const;
    friend auto operator<=>(const Forecast&, const Forecast&) = default;  // NOLINT(modernize-use-nullptr)
  };
  struct Totals {
    std::map<SeriesKey, Series> series;
    SetRecord record;
    std::map<std::string, std::string> quantities;  // by the truth's names
    std::map<std::string, TaskFindings> masks;      // as each field first came
    std::string climatology_kind;
    std::vector<std::string> met_requests;
  };

  void score(const Forecast& forecast, const HeldFields& fields, Totals& totals);
  void check_masks(const ScorePlan& plan, const TaskResults& results, Totals& totals) const;
  void make_room(const Forecast& latest);
  void check_requests(const Totals& totals) const;

  ScoringSetup setup_;
  DatasetOpener opener_;
  ScoringInputs inputs_;
  std::shared_ptr<const Grid> grid_;
  std::set<int> members_;  // empty where the set-up lists none
  PlanCache cache_;
  std::map<Forecast, HeldFields> waiting_;
  std::set<Forecast> scored_early_;  // for want of room
  Totals totals_;
};

}  // namespace ensign
