ensign_part(fields SOURCES
  assemble.cpp
  campaign.cpp
  climatology.cpp
  climatology_file.cpp
  climatology_times.cpp
  error_map.cpp
  fields.cpp
  forecast_times.cpp
  matching.cpp
  plan.cpp
  scoring_grid.cpp
  selection.cpp
  sources.cpp
  sums_file.cpp
  task_worker.cpp
  tasks.cpp
  unit_check.cpp)

ensign_part(jobs SOURCES
  describe_scorecard.cpp
  describe_scores.cpp
  export_scores.cpp
  score.cpp
  score_plots.cpp
  scorecard.cpp)
