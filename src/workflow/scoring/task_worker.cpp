#include "workflow/scoring/task_worker.hpp"

#include <algorithm>
#include <cmath>

#include "compute/parallel.hpp"
#include "core/error.hpp"
#include "workflow/scoring/campaign.hpp"

namespace ensign {
namespace {

bool is_finite(const ErrorMoments& moments) {
  return std::isfinite(moments.squared_error + moments.squared_truth_anomaly +
                       moments.squared_forecast_anomaly);
}

void require_finite(ScoredField& field, const FieldSource& source, std::size_t time) {
  if (field.gaps().infinite == 0) return;
  reject(
      source.named.dataset->name,
      fmt::format("{} holds Inf at {}", source.named.label(), describe(source.named.variable->times[time])),
      "Repair the file, or mark those values as missing");
}

}  // namespace

std::size_t TaskWorker::bytes_for(const ScoreTask& task, const ScoredVariable& field) {
  const std::size_t cells = field.grid->grid().cells;
  const std::size_t members = task.forecast->members.size();
  std::size_t scratch = 0;
  for (const FieldSource* source : {task.forecast, &field.truth}) {
    if (source->regridder->method() == Regridder::Method::none) continue;
    scratch = std::max(scratch, (source->named.variable->grid->cells + cells) * sizeof(double));
  }
  return members * task.forecast->bytes(cells) + scratch +
         std::max(RecentFields::most_bytes, 3 * field.truth.bytes(cells)) +
         (members > 1 ? cells * (sizeof(EnsembleCell) + sizeof(double)) : 0);
}

// Of an ensemble, the mean.
FieldView TaskWorker::read_forecast(const ScoreTask& task, FieldView truth) {
  const std::vector<std::size_t>& numbers = task.forecast->members;
  members_.resize(numbers.size());
  blaming_forecast(task.set, [&] {
    parallel_for(numbers.size(), [&](std::size_t member) {
      FieldBuffer own_scratch;
      members_[member].read(*task.forecast, task.step.index, numbers[member], truth.size,
                            member == 0 ? scratch_ : own_scratch);
    });
  });
  if (members_.size() == 1) return members_.front().view();

  std::vector<FieldView> views(members_.size());
  std::ranges::transform(members_, views.begin(), &ScoredField::view);
  cells_ = cell_buffer_.as<EnsembleCell>(truth.size);
  score_ensemble_(views, truth, cells_);
  const std::span<double> mean = mean_buffer_.as<double>(truth.size);
  std::ranges::transform(cells_, mean.begin(), &EnsembleCell::mean);
  return std::span<const double>(mean);
}

FieldGaps TaskWorker::forecast_gaps() {
  FieldGaps all;
  for (ScoredField& member : members_) {
    all.missing += member.gaps().missing;
    all.infinite += member.gaps().infinite;
    all.pattern = all.pattern * 31 + member.gaps().pattern;
  }
  return all;
}

TaskResult TaskWorker::sum_round_gaps(const ComparedFields& fields, const ScoredVariable& field,
                                      ScoredField& truth) {
  const RegionalMeans& means = field.grid->means();
  TaskResult result{.findings = {forecast_gaps()}, .forecast = means.of_valid_cells(fields)};
  TaskFindings& findings = result.findings;
  // Averaging hides a small hole; it cannot be the truth's own if the truth has none.
  const bool hidden = members_.front().was_averaged() && truth.gaps().missing == 0;
  findings.holes =
      findings.forecast.missing > 0 && (hidden || means.has_holes(fields.forecast, fields.truth));
  findings.climatology_holes = field.climatology && means.has_holes(fields.climatology, fields.truth);
  findings.overflow = !std::ranges::all_of(result.forecast, is_finite);
  return result;
}

TaskResult TaskWorker::run(const ScoreTask& task, const ScoredVariable& field, ErrorSampler* map) {
  const std::size_t cells = field.grid->grid().cells;
  const RegionalMeans& means = field.grid->means();
  ScoredField* climatology =
      field.climatology ? &recent_.get(*field.climatology, task.climatology_time, cells, scratch_) : nullptr;
  ScoredField* persisted =
      task.persistence_time ? &recent_.get(field.truth, *task.persistence_time, cells, scratch_) : nullptr;
  ScoredField& truth = recent_.get(field.truth, task.truth_time, cells, scratch_);
  ComparedFields fields{read_forecast(task, truth.view()), truth.view(),
                        climatology != nullptr ? climatology->view() : FieldView{}};

  TaskResult result;
  const bool hides_gaps = members_.front().was_averaged() && forecast_gaps().missing > 0;
  if (auto whole = hides_gaps ? std::nullopt : means.of_whole_fields(fields)) {
    result.forecast = std::move(*whole);
  } else {
    require_finite(truth, field.truth, task.truth_time);
    if (climatology != nullptr && field.climatology)
      require_finite(*climatology, *field.climatology, task.climatology_time);
    result = sum_round_gaps(fields, field, truth);
  }
  if (members_.size() > 1) result.ensemble = means.of_ensemble(fields, cells_, members_.size());
  if (map != nullptr) map->add(fields.forecast, fields.truth);

  if (persisted != nullptr) {
    fields.forecast = persisted->view();
    auto whole = means.of_whole_fields(fields);
    result.persistence = whole ? std::move(*whole) : means.of_valid_cells(fields);
    if (!std::ranges::all_of(result.persistence, is_finite)) result.persistence.clear();
  }
  return result;
}

}  // namespace ensign
