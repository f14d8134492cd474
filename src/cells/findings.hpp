#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cells/cell_verdicts.hpp"
#include "cells/comparison.hpp"
#include "cells/far_values.hpp"
#include "cells/tiles.hpp"
#include "stats/rank_tests.hpp"

namespace ensign {

/// Each test fills in its own part.
struct FieldFinding {
  std::size_t field = 0;
  std::uint64_t cells = 0;
  bool rejected = false;  // by the test's rule for one field
  bool failing = false;   // it counts against the candidate, all fields considered
  bool by_size = false;   // it fails for a far value alone
  double strength = 0;    // orders the fields of one test
  std::optional<double> adjusted_p;

  ZemanVerdict zeman;
  FieldScore score;
  Discoveries discoveries;
  double smallest_p = 1;
  std::vector<double> within_shares;  // by candidate run, of the cells within the z limit
};

/// What fails a candidate's run without statistics: NaN, Inf, a changed mask or fixed field, absurd values.
struct CellFault {
  std::size_t field = 0;
  std::string problem;  // names the first such run
  std::size_t runs = 0;
};

struct CellFindings {
  bool failed = false;
  bool identical = false;
  bool by_size = false;  // far values alone fail the candidate
  std::optional<double> p_value;
  std::vector<FieldFinding> fields;  // worst first
  std::vector<CellFault> faults;
  std::vector<FarValue> far_values;  // each fails the candidate
  std::vector<std::string> notes;
};

/// Folds counted tiles, in order, into findings. Rejects a reference that is faulty, and a run given twice.
class FindingsBuilder {
 public:
  FindingsBuilder(const Comparison& comparison, const CompareOptions& options);

  /// Returns the field's finding, as far as it can be known yet, once the tile is its last.
  std::optional<FieldFinding> add(const CountedTile& tile);
  CellFindings finish();

 private:
  void audit_field(std::size_t field);
  /// Adds a fault if `problem` has words for any of the candidate's runs.
  void find_fault(std::size_t field, std::vector<CellFault>& faults,
                  const std::function<std::string(std::size_t run)>& problem,
                  const std::string& label = "") const;
  /// For a field that is the same in all accepted runs: how far rounding may move a run of the candidate.
  [[nodiscard]] double fixed_bound(std::size_t field, std::size_t run) const;
  [[nodiscard]] std::string worst_place(std::size_t field, std::size_t run) const;
  void judge_fixed_field(std::size_t field);
  void judge_zero_field(std::size_t field);
  void search_other_times(std::size_t first_field);
  void find_wild_runs(std::size_t field);
  FieldFinding judge_field(std::size_t field);
  std::vector<TiedPValues> p_values_of(const std::vector<std::uint64_t>& by_distance);
  void judge_all_fields();
  void judge_sizes();
  void find_equal_runs();

  const Comparison& comparison_;
  const CompareOptions& options_;
  CellFindings findings_;
  std::vector<std::string> empty_fields_;
  std::vector<std::string> fixed_fields_;
  std::vector<std::string> zero_fields_;  // that some run leaves
  std::vector<CellFault> wild_runs_;
  std::vector<std::uint64_t> checksums_;  // by run
  LargestOverFields largest_;
  FarValueSearch far_values_;
  KolmogorovSmirnov distance_test_;
  std::vector<std::uint64_t> all_distances_;  // cells by Kolmogorov-Smirnov distance

  // Of the field in hand.
  CellCounts counts_;
  Envelope envelope_;
  Deviations deviations_;
  std::vector<RunAudit> audits_;
  std::vector<std::uint64_t> distances_;
};

}  // namespace ensign
