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

/// From "1-9,12". Empty for "" and "all".
std::set<int> parse_members(const std::string& list);
/// Indices along the member dimension.
std::size_t select_truth_member(const NamedField& truth, const ScoringSetup& setup);
std::vector<std::size_t> select_members(const NamedField& forecast, const NamedField& truth,
                                        const ScoringSetup& setup, std::vector<std::string>& notes);

}  // namespace ensign
