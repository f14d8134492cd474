#pragma once

#include <cstddef>
#include <vector>

#include "scoring/error_map.hpp"
#include "scoring/kernels/ensemble_gpu.hpp"
#include "scoring/tasks.hpp"

namespace ensign {

/// Reads a forecast's field and its truth, brings them to one grid and mask, and sums the errors by region.
/// It keeps its buffers and the truth's latest fields from task to task, so each thread needs its own.
class FieldScorer {
 public:
  explicit FieldScorer(EnsembleScorer score_ensemble) : score_ensemble_(std::move(score_ensemble)) {}

  /// About how much memory it takes for such a task.
  static std::size_t bytes_for(const ScoreTask& task, const ScoredVariable& field);
  /// `map` may be null.
  TaskResult run(const ScoreTask& task, const ScoredVariable& field, ErrorSampler* map);

 private:
  void read_members(const ScoreTask& task, std::size_t cells);
  LevelView forecast_against(LevelView truth);
  FieldGaps forecast_gaps();
  bool join_masks(const ScoreTask& task, const ScoredVariable& field, ScoredField& truth);
  ScoredField& within_joint_mask(ScoredField& plain, const FieldSource& source, const TimePick& time,
                                 const ScoredVariable& field, ScoredField& storage);
  double hidden_share(const FieldSource& forecast, ScoredField& truth);
  TaskResult sum_round_gaps(const ComparedFields& fields, const FieldSource& forecast,
                            const ScoredVariable& field, ScoredField& truth);

  LevelView shared_with_peers(const ScoreTask& task, LevelView truth);
  std::vector<TruthSample> share_of_truth(const ComparedFields& fields, const FieldSource& forecast,
                                          const ScoredVariable& field, const TaskResult& result);
  std::vector<RainMoments> sum_rain(const ScoreTask& task, const ScoredVariable& field,
                                    const ComparedFields& fields);

  EnsembleScorer score_ensemble_;
  std::vector<ScoredField> members_;
  RecentFields recent_;
  std::vector<bool> joint_mask_;  // where truth or forecast is missing; empty unless they must be joined
  ScoredField joined_truth_;
  ScoredField joined_climatology_;
  ScoredField joined_persistence_;
  std::array<ScoredField, 2> extras_;  // a peer's forecast, or SEEPS's climate
  std::vector<double> shared_truth_;
  FieldBuffer scratch_;
  FieldBuffer cell_buffer_;
  FieldBuffer mean_buffer_;
  std::span<EnsembleCell> cells_;
};

}  // namespace ensign
