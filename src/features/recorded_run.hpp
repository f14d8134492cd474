#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>
#include "ensign/recorder.hpp"
#include "features/reduce.hpp"

namespace ensign {

/// A variable as a model has handed it over.
struct RecordedVariable {
  std::string name;
  std::string units;
  FieldView::Type type = FieldView::Type::f64;
  std::size_t levels = 1;
  std::vector<std::size_t> steps;

  bool operator==(const RecordedVariable&) const = default;
  void serialize(auto& archive) { archive(name, units, type, levels, steps); }
};

/// A run whose levels were summarised as they came, and can no longer be read.
struct RecordedRun::Content {
  std::string name;
  std::string set;
  GridWeights grid;  // only its fingerprint, places and effective cells
  std::vector<RecordedVariable> variables;
  std::map<std::string, std::vector<LevelSummary>> levels;  // by step, then by level
};

/// As from files. Rejects features that were not recorded.
Reduction reduce(const RecordedRun& run, Selection selection);

}  // namespace ensign
