#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cells/cell_counter.hpp"
#include "consistency/reference.hpp"
#include "data/dataset.hpp"
#include "data/output_time.hpp"
#include "ensign/compare.hpp"

// What is compared with what. Nothing here reads a field, but for a mask and the incidentals.
namespace ensign {

struct ComparedVariable {
  std::vector<const Variable*> by_run;
  bool as_float = false;  // if any run stores floats, lest rounding alone tell the runs apart
  bool masked = false;

  [[nodiscard]] const Variable& first() const { return *by_run.front(); }
  [[nodiscard]] std::size_t cells() const { return first().grid->cells * first().levels.count(); }
};

/// A variable at an output time, with all its levels.
struct ComparedField {
  std::size_t variable = 0;
  std::optional<std::size_t> time;  // absent without a time axis
  std::vector<std::size_t> steps;   // by run, on its own time axis
};

struct Comparison {
  std::vector<RunOutput> runs;  // in the plan's order
  CellPlan plan;
  std::vector<OutputTime> times;
  std::vector<ComparedVariable> variables;
  std::vector<ComparedField> fields;   // by variable, then by time
  std::vector<bool> tested_cells;      // of the variables that are `masked`
  std::optional<Precision> precision;  // of the candidate
  Coverage coverage;
  std::vector<std::string> inputs;
  std::vector<std::string> notes;

  [[nodiscard]] bool is_candidate(std::size_t run) const {
    return run >= plan.reference && run < plan.reference + plan.candidate;
  }
  [[nodiscard]] const ComparedVariable& variable_of(std::size_t field) const {
    return variables[fields[field].variable];
  }
  /// "T at 6h".
  [[nodiscard]] std::string label(std::size_t field) const;
  /// "cell 11 (45 S, 135 E) of level 500 hPa", for a cell of the field that is numbered level by level.
  [[nodiscard]] std::string place(std::size_t field, std::size_t cell) const;
  /// What rounding may do to a cell of a field that varies, relative to its value.
  [[nodiscard]] double cell_rounding() const;
};

struct ComparedRuns {
  std::vector<RunOutput> reference;
  std::vector<RunOutput> candidate;
  std::vector<RunOutput> control;
};

/// Holds every run to the first by the checks of consistency/admission.hpp. `options.exclude` holds no lists.
Comparison plan_comparison(const ComparedRuns& runs, const CompareOptions& options);

}  // namespace ensign
