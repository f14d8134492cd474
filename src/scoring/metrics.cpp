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

Terms terms_of(const StartSums& sums, Metric metric, Convention convention) {
  const Terms anomalies = anomaly_terms(sums.forecast, convention);
  switch (metric) {
    case Metric::rmse: return {sums.forecast.squared_error};
    case Metric::bias: return {sums.forecast.error};
    case Metric::mae: return {sums.forecast.absolute_error};
    case Metric::activity: return {anomalies[1]};
    case Metric::truth_activity: return {anomalies[2]};
    case Metric::crps: return {sums.ensemble.crps};
    case Metric::spread: return {sums.ensemble.variance};
    case Metric::acc: break;
  }
  if (convention == Convention::wbx) return anomalies;
  if (convention == Convention::wb2) return {correlation(anomalies)};
  return {std::atanh(std::clamp(correlation(anomalies), -nearly_one, nearly_one))};
}

double from_means(const Terms& means, Metric metric, Convention convention) {
  if (metric == Metric::bias || metric == Metric::mae || metric == Metric::crps) return means[0];
  if (metric != Metric::acc) return std::sqrt(std::max(means[0], 0.0));
  if (convention == Convention::wbx) return correlation(means);
  return convention == Convention::wb2 ? means[0] : std::tanh(means[0]);
}

bool can_give(const Series& series, Metric metric) {
  if (series.starts.empty()) return false;
  if (metric == Metric::rmse) return true;
  if (series.is_vector) return false;
  if (metric == Metric::crps || metric == Metric::spread)
    return !series.starts.front().ensemble.ranks.empty();
  return metric == Metric::bias || metric == Metric::mae || series.has_climatology;
}

}  // namespace

std::string metric_name(Metric metric) {
  constexpr std::array names{"rmse", "bias", "mae", "acc", "activity", "truth_activity", "crps", "spread"};
  return names.at(static_cast<std::size_t>(metric));
}

std::string metric_label(Metric metric) {
  constexpr std::array labels{"RMSE", "bias", "MAE", "ACC", "activity", "truth's activity", "CRPS", "spread"};
  return labels.at(static_cast<std::size_t>(metric));
}

std::optional<Estimate> estimate(const Series& series, Metric metric, Convention convention) {
  if (!can_give(series, metric)) return {};
  std::vector<Terms> terms;
  Terms total{};
  for (const StartSums& sums : series.starts) {
    const Terms& own = terms.emplace_back(terms_of(sums, metric, convention));
    for (std::size_t at = 0; at < total.size(); ++at) total[at] += own[at];
  }
  const auto score_without = [&](const Terms& left_out, std::size_t count) {
    Terms means{};
    for (std::size_t at = 0; at < means.size(); ++at) means[at] = (total[at] - left_out[at]) / double(count);
    return from_means(means, metric, convention);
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
