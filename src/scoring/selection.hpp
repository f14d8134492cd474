#pragma once

#include <cstddef>
#include <vector>

#include "scoring/plan.hpp"

// Which fields and members of the forecasts are scored.
namespace ensign {

struct ForecastField {
  const ForecastFiles* files = nullptr;
  NamedField named;
  Conversion conversion;
};

/// A field of the truth, and the forecasts of it.
struct MatchedField {
  NamedField truth;
  std::vector<ForecastField> forecasts;
};

/// In the truth's order. Rejects a request that cannot be met, and a set with nothing to score.
std::vector<MatchedField> select_fields(const ScoringInputs& inputs, const ScoringSetup& setup,
                                        std::vector<SetRecord>& records);

/// Whether a user's name or pattern means this field.
bool goes_by(const std::string& pattern, const NamedField& field);
/// Whether it may mean one of the dataset's, under any name.
bool holds_variable(const Dataset& dataset, const std::string& pattern);
bool has_stations(const Dataset& dataset);

/// From "1-9,12". Empty for "" and "all".
std::set<int> parse_members(const std::string& list);
/// Indices along the member dimension.
std::size_t select_truth_member(const NamedField& truth, const ScoringSetup& setup);
std::vector<std::size_t> select_members(const NamedField& forecast, const NamedField& truth,
                                        const ScoringSetup& setup, std::vector<std::string>& notes);

}  // namespace ensign
