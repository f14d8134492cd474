#pragma once

#include <cstddef>
#include <vector>

#include "compute/scores/ensemble_gpu.hpp"
#include "workflow/scoring/error_map.hpp"
#include "workflow/scoring/tasks.hpp"

namespace ensign {

/// Does one task after another in the same memory.
class TaskWorker {
 public:
  explicit TaskWorker(EnsembleScorer score_ensemble) : score_ensemble_(std::move(score_ensemble)) {}

  /// About how much memory it takes for such a task.
  static std::size_t bytes_for(const ScoreTask& task, const ScoredVariable& field);
  /// `map` may be null.
  TaskResult run(const ScoreTask& task, const ScoredVariable& field, ErrorSampler* map);

 private:
  FieldView read_forecast(const ScoreTask& task, FieldView truth);
  FieldGaps forecast_gaps();
  TaskResult sum_round_gaps(const ComparedFields& fields, const ScoredVariable& field, ScoredField& truth);

  EnsembleScorer score_ensemble_;
  std::vector<ScoredField> members_;
  RecentFields recent_;
  FieldBuffer scratch_;
  FieldBuffer cell_buffer_;
  FieldBuffer mean_buffer_;
  std::span<EnsembleCell> cells_;
};

}  // namespace ensign
