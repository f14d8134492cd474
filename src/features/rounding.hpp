#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "features/ensemble.hpp"
#include "features/reference.hpp"

// Tells features that respond to the perturbation from constants and rounding noise, and says how far
// rounding alone can move the latter. docs/consistency.md has the formulas.
namespace ensign {

enum class Precision { fp64, fp32, tf32, fp16, bf16 };

/// Absent for an empty name, which leaves the precision to the type that the output is stored in.
std::optional<Precision> parse_precision(std::string_view name);

struct FeatureSpread {
  double mean = 0;
  double sigma = 0;
  double range = 0;
  double sigma_floor = 0;  // the step in which storage lets the feature move
  bool responds = false;
};

/// By feature. Rejects a reference in which nothing responds.
std::vector<FeatureSpread> feature_spreads(const Reference& reference);

/// The columns that go to the statistical rules.
std::vector<std::size_t> responding_features(const std::vector<FeatureSpread>& spreads);

/// How far a candidate's feature may lie from the reference's mean by rounding alone.
double rounding_bound(const Feature& feature, const FeatureSpread& spread, const Resolution& reference,
                      const Resolution& candidate, std::optional<Precision> precision);

}  // namespace ensign
