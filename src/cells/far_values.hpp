#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cells/deviations.hpp"

// Judges the size of the candidate's deviations, to which ranks are blind. docs/compare.md gives the rules.
namespace ensign {

enum class SizeRule {
  beyond_members,  // runs deviate so much more than the members that chance cannot explain it
  absurd,          // a run deviates beyond any scale that the field has
  nonzero          // every run is nonzero where every member is zero
};

enum class Measure { absolute, relative };

struct FarValue {
  std::size_t field = 0;
  SizeRule rule = SizeRule::beyond_members;
  std::size_t run = 0;   // the worst, in the plan's order
  std::size_t runs = 0;  // how many break the rule
  Peak peak;
};

class FarValueSearch {
 public:
  /// At most `fields` will be added. `rounding` is relative. The plan must outlive the search.
  FarValueSearch(const CellPlan& plan, std::size_t fields, double alpha, double rounding);

  /// Fields of one `variable` lend each other their magnitude.
  void add(std::size_t field, std::size_t variable, const Deviations& deviations);
  /// At most one for each field, in their order.
  [[nodiscard]] std::vector<FarValue> finish() const;

  /// Whether a run that leaves the members' range in many cells does so by more than a sound one may. In a
  /// smooth field that is skewed, sparse or packed, those cells are one event.
  [[nodiscard]] bool confirms_wild(const Deviations& deviations, std::size_t run) const;

 private:
  /// A field that is absurd unless its variable grows as large at another time.
  struct Suspect {
    std::size_t field = 0;
    std::size_t variable = 0;
    double limit = 0;
    std::vector<Peak> peaks;
  };

  [[nodiscard]] std::optional<FarValue> beyond_members(const Deviations& deviations, Measure measure) const;
  [[nodiscard]] std::optional<double> narrow_limit(const Deviations& deviations) const;

  const CellPlan& plan_;
  double alpha_;
  double field_alpha_;  // of one measure in one field
  double rounding_;
  std::map<std::size_t, FarValue> found_;     // by field
  std::map<std::size_t, double> magnitudes_;  // by variable
  std::vector<Suspect> suspects_;
  std::vector<FarValue> only_candidate_;
  std::uint64_t split_cells_ = 0;
};

}  // namespace ensign
