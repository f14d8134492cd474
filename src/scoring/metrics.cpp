#include "scoring/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ensign {
namespace {

// Every score is a function of the means, over starts, of at most three terms.
using Terms = std::array<double, 3>;

// Keeps a perfect correlation finite under Fisher's transform.
constexpr double nearly_one = 1 - 1e-15;

Terms anomaly_terms(const ErrorMoments& moments, Convention convention) {
  Terms terms{moments.anomaly_product, moments.squared_forecast_anomaly, moments.squared_truth_anomaly};
  if (convention != Convention::wmo) return terms;
  const double truth = moments.truth_anomaly;
  const double forecast = truth + moments.error;
  // What is left of a uniform anomaly is rounding, not a pattern.
  const auto variance = [](double square, double mean) {
    return square - mean * mean > 1e-13 * square ? square - mean * mean : 0;
  };
  return {terms[0] - forecast * truth, variance(terms[1], forecast), variance(terms[2], truth)};
}

double correlation(const Terms& terms) {
  if (!(terms[1] > 0 && terms[2] > 0)) return NAN;
  return std::clamp(terms[0] / (std::sqrt(terms[1]) * std::sqrt(terms[2])), -1.0, 1.0);
}

Terms acc_terms(const StartSums& sums, Convention convention) {
  const Terms anomalies = anomaly_terms(sums.forecast, convention);
  if (convention == Convention::wbx) return anomalies;
  if (convention == Convention::wb2) return {correlation(anomalies)};
  return {std::atanh(std::clamp(correlation(anomalies), -nearly_one, nearly_one))};
}

double acc_from(const Terms& means, Convention convention) {
  if (convention == Convention::wbx) return correlation(means);
  return convention == Convention::wb2 ? means[0] : std::tanh(means[0]);
}

template <auto part, auto moment>
Terms summed(const StartSums& sums, Convention /*convention*/) {
  return {sums.*part.*moment};
}

template <std::size_t term>
Terms anomaly_term(const StartSums& sums, Convention convention) {
  return {anomaly_terms(sums.forecast, convention)[term]};
}

double plain_mean(const Terms& means, Convention /*convention*/) {
  return means[0];
}

double root_of_mean(const Terms& means, Convention /*convention*/) {
  return std::sqrt(std::max(means[0], 0.0));
}

struct MetricRow {
  enum Needs { squares, errors, climatology, ensemble };  // a wind vector's series has only the first
  Metric metric;
  const char* name;
  const char* label;
  Sense sense;
  Needs needs;
  Terms (*terms)(const StartSums&, Convention);  // of one start
  double (*from_means)(const Terms&, Convention);
};

constexpr MetricRow metric_table[] = {
    {Metric::rmse, "rmse", "RMSE", Sense::error, MetricRow::squares,
     summed<&StartSums::forecast, &ErrorMoments::squared_error>, root_of_mean},
    {Metric::bias, "bias", "bias", Sense::descriptive, MetricRow::errors,
     summed<&StartSums::forecast, &ErrorMoments::error>, plain_mean},
    {Metric::mae, "mae", "MAE", Sense::error, MetricRow::errors,
     summed<&StartSums::forecast, &ErrorMoments::absolute_error>, plain_mean},
    {Metric::acc, "acc", "ACC", Sense::skill, MetricRow::climatology, acc_terms, acc_from},
    {Metric::activity, "activity", "activity", Sense::descriptive, MetricRow::climatology, anomaly_term<1>,
     root_of_mean},
    {Metric::truth_activity, "truth_activity", "truth's activity", Sense::descriptive, MetricRow::climatology,
     anomaly_term<2>, root_of_mean},
    {Metric::crps, "crps", "CRPS", Sense::error, MetricRow::ensemble,
     summed<&StartSums::ensemble, &EnsembleMoments::crps>, plain_mean},
    {Metric::spread, "spread", "spread", Sense::descriptive, MetricRow::ensemble,
     summed<&StartSums::ensemble, &EnsembleMoments::variance>, root_of_mean}};

static_assert(std::size(metric_table) == static_cast<std::size_t>(Metric::count) &&
                  std::ranges::adjacent_find(metric_table, std::greater_equal(), &MetricRow::metric) ==
                      std::end(metric_table),
              "each metric has its row, in the enum's order");

const MetricRow& row_of(Metric metric) {
  return metric_table[static_cast<std::size_t>(metric)];
}

bool can_give(const Series& series, Metric metric) {
  const MetricRow::Needs needs = row_of(metric).needs;
  if (series.starts.empty() || (series.is_vector && needs != MetricRow::squares)) return false;
  if (needs == MetricRow::ensemble) return !series.starts.front().ensemble.ranks.empty();
  return needs != MetricRow::climatology || series.has_climatology;
}

}  // namespace

std::string metric_name(Metric metric) {
  return row_of(metric).name;
}

std::string metric_label(Metric metric) {
  return row_of(metric).label;
}

Sense sense_of(Metric metric) {
  return row_of(metric).sense;
}

bool needs_ensemble(Metric metric) {
  return row_of(metric).needs == MetricRow::ensemble;
}

std::vector<Metric> all_metrics() {
  std::vector<Metric> metrics(std::size(metric_table));
  std::ranges::transform(metric_table, metrics.begin(), &MetricRow::metric);
  return metrics;
}

std::vector<Metric> judged_metrics() {
  std::vector<Metric> metrics = all_metrics();
  std::erase_if(metrics, [](Metric metric) { return sense_of(metric) == Sense::descriptive; });
  std::stable_partition(metrics.begin(), metrics.end(),
                        [](Metric metric) { return metric == Metric::rmse || metric == Metric::acc; });
  return metrics;
}

std::optional<Estimate> estimate(const Series& series, Metric metric, Convention convention) {
  if (!can_give(series, metric)) return {};
  std::vector<Terms> terms;
  Terms total{};
  for (const StartSums& sums : series.starts) {
    const Terms& own = terms.emplace_back(row_of(metric).terms(sums, convention));
    for (std::size_t at = 0; at < total.size(); ++at) total[at] += own[at];
  }
  const auto score_without = [&](const Terms& left_out, std::size_t count) {
    Terms means{};
    for (std::size_t at = 0; at < means.size(); ++at) means[at] = (total[at] - left_out[at]) / double(count);
    return row_of(metric).from_means(means, convention);
  };
  Estimate result{.value = score_without({}, terms.size())};
  if (terms.size() < 2) return result;
  for (const Terms& own : terms) result.leave_one_out.push_back(score_without(own, terms.size() - 1));
  return result;
}

double score_of(const Series& series, Metric metric, Convention convention) {
  const std::optional<Estimate> found = estimate(series, metric, convention);
  return found ? found->value : NAN;
}

std::string baseline_name(Baseline baseline) {
  return baseline == Baseline::persistence ? "persistence" : "climatology";
}

Series baseline_series(const Series& series, Baseline baseline) {
  Series result = series;
  result.starts.clear();
  for (const StartSums& sums : series.starts) {
    if (baseline == Baseline::persistence && sums.persistence) {
      result.starts.push_back({sums.start, *sums.persistence});
    } else if (baseline == Baseline::climatology && series.has_climatology) {
      ErrorMoments moments = sums.forecast;
      moments.error = -moments.truth_anomaly;
      moments.absolute_error = moments.absolute_truth_anomaly;
      moments.squared_error = moments.squared_truth_anomaly;
      moments.squared_forecast_anomaly = moments.anomaly_product = 0;
      result.starts.push_back({sums.start, moments});
    }
  }
  return result;
}

std::vector<double> rank_histogram(const Series& series) {
  std::vector<double> shares;
  for (const StartSums& sums : series.starts) {
    const std::vector<double>& ranks = sums.ensemble.ranks;
    shares.resize(ranks.size());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      shares[rank] += ranks[rank] / static_cast<double>(series.starts.size());
    }
  }
  return shares;
}

}  // namespace ensign
