#include <cmath>
#include <set>

#include "core/text.hpp"
#include "pages/scores.hpp"
#include "report/csv.hpp"

namespace ensign {
namespace {

Json number_json(double value) {
  return std::isfinite(value) ? Json(value) : Json();
}

// 500 rather than 500.0
Json coordinate_json(std::optional<double> value) {
  if (!value) return {};
  return *value == std::round(*value) && std::abs(*value) < 1e15 ? Json(std::llround(*value)) : Json(*value);
}

Json key_json(const SeriesKey& key) {
  return {{"variable", key.variable},
          {"level", coordinate_json(key.level)},
          {"lead_hours", coordinate_json(in_hours(key.lead))},
          {"region", key.region}};
}

Json series_json(const Series& series, Convention convention) {
  Json row = key_json(series.key);
  row["starts"] = series.starts.size();
  const std::vector<double> ranks = rank_histogram(series);
  for (const Metric metric : all_metrics()) {
    if (needs_ensemble(metric) && ranks.empty()) continue;
    row[metric_name(metric)] = number_json(score_of(series, metric, convention));
  }
  row["units"] = series.units;
  if (ranks.empty()) return row;
  const double rmse = score_of(series, Metric::rmse, convention);
  const double spread = score_of(series, Metric::spread, convention);
  row["members"] = ranks.size() - 1;

  row["ensemble_mean_rmse"] = number_json(rmse);

  row["spread_skill"] = number_json(spread / rmse);
  row["rank_histogram"] = ranks;
  return row;
}

Json baselines_json(const Series& series, Convention convention) {
  Json rows = Json::array();
  for (const Baseline baseline : {Baseline::persistence, Baseline::climatology}) {
    const Series own = baseline_series(series, baseline);
    if (own.starts.empty()) continue;
    Json row{{"baseline", baseline_name(baseline)}};
    row.update(series_json(own, convention));
    rows.push_back(std::move(row));
  }
  return rows;
}

// The CSV repeats the JSON's rows, so that the two cannot disagree.
std::string as_csv(const std::vector<std::string>& columns, const Json& rows) {
  std::string csv = csv_row({columns.begin(), columns.end()});
  for (const Json& row : rows) {
    std::vector<CsvField> fields;
    for (const std::string& column : columns) {
      const Json value = row.value(column, Json());
      fields.push_back(value.is_number()   ? CsvField(value.get<double>())
                       : value.is_string() ? CsvField(value.get<std::string>())
                                           : CsvField(value.is_null() ? "" : value.dump()));
    }
    csv += csv_row(fields);
  }
  return csv;
}

Json cells_json(const Scorecard& card) {
  Json cells = Json::array();
  for (const CardCell& cell : card.cells) {
    Json row{{"period", cell.period}};
    row.update(key_json(cell.key));
    row.update(Json{{"metric", metric_name(cell.metric)},
                    {"starts", cell.starts},
                    {"control", number_json(cell.control)},
                    {"candidate", number_json(cell.candidate)},
                    {"change", number_json(cell.change)},
                    {"low", number_json(cell.low)},
                    {"high", number_json(cell.high)},
                    {"inflation", cell.inflation},
                    {"significance", cell.significance},
                    {"headline", cell.headline},
                    {"standing", standing_name(cell.standing)},
                    {"starts_needed", cell.starts_needed ? Json(*cell.starts_needed) : Json()}});
    cells.push_back(std::move(row));
  }
  return cells;
}

}  // namespace

Json scores_json(const Scores& scores) {
  Json rows = Json::array();
  Json baselines = Json::array();
  std::set<std::string> grids;
  for (const Series& series : scores.series) {
    rows.push_back(series_json(series, scores.convention));
    for (Json& row : baselines_json(series, scores.convention)) baselines.push_back(std::move(row));
    grids.insert(series.grid);
  }
  return {{"convention", convention_name(scores.convention)},
          {"truth", scores.truth},
          {"climatology", scores.climatology.empty() ? Json() : Json(scores.climatology)},
          {"grids", grids},
          {"scores", std::move(rows)},
          {"baselines", std::move(baselines)},
          {"missing_valid_times", scores.missing_valid_times},
          {"notes", scores.notes}};
}

std::string scores_csv(const Scores& scores) {
  Json rows = Json::array();
  for (const Series& series : scores.series) {
    Json row = series_json(series, scores.convention);
    for (const Json& baseline : baselines_json(series, scores.convention)) {
      for (const char* metric : {"rmse", "acc"})
        row[baseline["baseline"].get<std::string>() + "_" + metric] = baseline[metric];
    }
    row["convention"] = convention_name(scores.convention);
    rows.push_back(std::move(row));
  }
  std::vector<std::string> columns = split(
      "variable level lead_hours region starts rmse bias mae acc activity truth_activity "
      "persistence_rmse persistence_acc climatology_rmse members crps ensemble_mean_rmse spread spread_skill "
      "units convention",
      ' ');
  // A new metric comes last, so that no column moves.
  for (const Metric metric : all_metrics()) add_once(columns, metric_name(metric));
  return as_csv(columns, rows);
}

Json scorecard_json(const Scorecard& card) {
  const char* finding = card.outcome == Scorecard::Outcome::fail           ? "inconsistent"
                        : card.outcome == Scorecard::Outcome::inconclusive ? "inconclusive"
                        : card.identical                                   ? "identical"
                                                                           : "consistent";
  return {{"finding", finding},
          {"reason", card.reason},
          {"starts_needed", card.starts_needed ? Json(*card.starts_needed) : Json()},
          {"rmse_margin", card.rule.rmse_margin},
          {"acc_margin", card.rule.acc_margin},
          {"periods", card.periods},
          {"cells", cells_json(card)},
          {"notes", card.notes}};
}

std::string scorecard_csv(const Scorecard& card) {
  return as_csv(
      {"period", "variable", "level", "lead_hours", "region", "metric", "starts", "control", "candidate",
       "change", "low", "high", "inflation", "significance", "headline", "standing", "starts_needed"},
      cells_json(card));
}

}  // namespace ensign
