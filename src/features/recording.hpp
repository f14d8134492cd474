#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>
#include "features/gpu_sums.hpp"
#include "features/recorded_run.hpp"
#include "features/shared_grid.hpp"

namespace ensign {

/// One rank's side of a run that is being recorded, behind the recorders of all languages. Its calls throw
/// Error, and are for one thread at a time. Every rank must call the constructor and `finish`, in which all
/// succeed or fail together.
class Recording {
 public:
  /// `name` is for messages. Only the digest can be shared among ranks.
  Recording(std::string name, const GridPart& grid, Ranks ranks = {}, const std::string& features = "");

  void add(const std::string& variable, const FieldView& field, std::size_t step, const std::string& units);
  void perturb(const std::string& variable, const FieldView& field, std::uint64_t seed,
               double amplitude) const;

  /// Whether every field that was added has been read, so that its memory may go.
  [[nodiscard]] bool is_idle() const { return !gpu_ || gpu_->is_idle(); }

  /// Merges the ranks' sums, and hands the run to `keep` on rank 0. `problem` is one that this rank has met,
  /// if any.
  void finish(const std::function<void(const RecordedRun&)>& keep, const std::string& problem = "");

 private:
  void require_shape(const std::string& variable, const FieldView& field) const;
  void require_next(const RecordedVariable& added) const;

  std::string name_;
  Ranks ranks_;
  const FeatureSet& set_;
  LevelNeeds needs_;
  SharedGrid grid_;
  SumPlan plan_;
  std::vector<RecordedVariable> variables_;
  std::map<std::string, std::vector<LevelSums>> sums_;          // by step, then by level
  std::map<std::string, std::vector<LevelSummary>> summaries_;  // in their place, without digests
  std::unique_ptr<GpuSums> gpu_;
  std::vector<std::pair<std::string, std::size_t>> on_gpu_;  // where in `sums_` each of its fields belongs
};

}  // namespace ensign
