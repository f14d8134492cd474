#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "scoring/scorecard.hpp"

/// Daily forecasts from 1 December of a control and a candidate whose long-run scores are known.
struct SimulatedCampaign {
  std::size_t starts = 90;
  std::size_t fields = 10;
  double correlation = 0;  // of the noise, from one start to the next
  double noise = 0.01;     // the standard deviation of a start's paired difference
  double rmse_loss = 0;    // relative
  double acc_loss = 0;
  bool with_acc = false;

  /// A first-order autoregressive series with variance 1.
  [[nodiscard]] std::vector<double> red_noise(ensign::Random& random, double memory) const {
    std::vector<double> series{random.normal()};
    while (series.size() < starts) {
      series.push_back(memory * series.back() + std::sqrt(1 - memory * memory) * random.normal());
    }
    return series;
  }

  [[nodiscard]] std::pair<ensign::Scores, ensign::Scores> draw(ensign::Random& random) const {
    using namespace ensign;
    Scores control;
    Scores candidate;
    for (std::size_t field = 0; field < fields; ++field) {
      const Series empty{.key = {"v" + std::to_string(field), {}, std::chrono::hours(24), "global"},
                         .has_climatology = with_acc};
      Series& before = control.series.emplace_back(empty);
      Series& after = candidate.series.emplace_back(empty);
      const std::vector<double> weather = red_noise(random, 0.7);
      const std::vector<double> difference = red_noise(random, correlation);
      for (std::size_t day = 0; day < starts; ++day) {
        const DateTime start = advance({2025, 12, 1}, std::chrono::days(day));
        const double rmse = std::exp(0.1 * weather[day]);
        const double acc = 0.6 - 0.03 * weather[day];
        const double half = noise * difference[day] / 2;
        before.starts.push_back({start, moments(rmse * std::exp(-half), acc + half)});
        after.starts.push_back(
            {start, moments(rmse * std::exp(half) * (1 + rmse_loss), acc - half - acc_loss)});
      }
    }
    return {std::move(control), std::move(candidate)};
  }

  /// The share of `trials` cards that end in `outcome`.
  [[nodiscard]] double rate(ensign::Scorecard::Outcome outcome, const ensign::SignOffRule& rule,
                            int trials) const {
    ensign::Random random(1);
    int count = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const auto [control, candidate] = draw(random);
      count += ensign::judge_scorecard(control, candidate, rule).outcome == outcome ? 1 : 0;
    }
    return static_cast<double>(count) / trials;
  }

  static ensign::ErrorMoments moments(double rmse, double acc) {
    return {.coverage = 1,
            .absolute_error = 0.8 * rmse,
            .squared_error = rmse * rmse,
            .squared_truth_anomaly = 1,
            .squared_forecast_anomaly = 1,
            .anomaly_product = acc};
  }
};
