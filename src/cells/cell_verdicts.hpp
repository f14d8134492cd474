#pragma once

#include <vector>

#include "cells/cell_counter.hpp"

// From the Mann-Whitney counts of a variable at an output time (a field) to verdicts.
namespace ensign {

/// Zeman and Schär's rule. Shares are of the field's cells.
struct ZemanVerdict {
  double candidate_share = 0;  // the mean over subsamples
  double control_share = 0;
  double control_quantile = 0;  // at 0.95
  bool rejected = false;
};

ZemanVerdict judge_zeman(const CellCounts& counts);

/// The way in which a field's candidate stands out most.
enum class CellEvidence { widespread_shift, local_shift, spread };

struct FieldScore {
  double score = 0;  // in deviations of the relabelled ensembles'
  CellEvidence evidence = CellEvidence::widespread_shift;
};

/// The permutation test over all fields. Whole members are relabelled, the same way in every field, which
/// keeps all correlation between cells, variables and times.
class LargestOverFields {
 public:
  explicit LargestOverFields(const CellPlan& plan);

  /// Returns the true labelling's score.
  FieldScore add(const CellCounts& field);
  /// The share of labellings that reach this score in any field added so far.
  [[nodiscard]] double adjusted_p(double score) const;

 private:
  const CellPlan& plan_;
  std::vector<double> largest_;  // by labelling
};

}  // namespace ensign
