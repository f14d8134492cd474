#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ensign/recorder.hpp"
#include "features/reduce.hpp"

namespace ensign {

/// A dataset whose levels were summarised as they came, and can no longer be read.
struct RecordedRun::Content {
  std::string name;
  const FeatureSet& set;
  LevelNeeds needs;
  std::shared_ptr<const Grid> grid;
  GridWeights weights;
  std::shared_ptr<Dataset> dataset = std::make_shared<Dataset>();
  std::map<std::string, std::vector<TimeStep>> steps;
  std::map<std::string, std::vector<LevelSummary>> levels;  // by step, then by level
};

/// As from files. The selection's set gives way to the one that was recorded.
Reduction reduce(const RecordedRun& run, Selection selection);

}  // namespace ensign
