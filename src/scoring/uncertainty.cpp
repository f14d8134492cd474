#include "scoring/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "stats/distributions.hpp"

namespace ensign {
namespace {

// An inflation estimated from a short series is itself noisy. Few degrees of freedom make up for that.
// The far tail, which a risk shared among many cells reaches, is made of correlated series that happen to
// look independent, so there the inflation has a floor. The numbers were set by simulation.
constexpr double far_tail = 0.02;
constexpr double least_far_inflation = 2.2;

double degrees_of_freedom(std::size_t starts, double risk) {
  const auto count = static_cast<double>(starts);
  return std::max(2.0, risk < far_tail ? std::min(count / 5, 3 + count / 9) : count / 7);
}

double critical_value(std::size_t starts, double risk) {
  // A card asks for the same few values thousands of times.
  thread_local std::map<std::pair<std::size_t, double>, double> known;
  const auto [entry, is_new] = known.try_emplace({starts, risk});
  if (is_new) entry->second = student_beyond(risk, degrees_of_freedom(starts, risk));
  return entry->second;
}

// What is left of a distance for one of two independent widths. Where the other takes too much, both must
// shrink.
double room_beside(double other, double distance) {
  return std::sqrt(std::max(distance * distance - other * other, distance * distance / 2));
}

double lagged_product(const std::vector<double>& values, std::size_t lag) {
  double sum = 0;
  for (std::size_t at = lag; at < values.size(); ++at) sum += values[at] * values[at - lag];
  return sum;
}

// An AR(2) process with partial autocorrelations p and q inflates the variance of a mean by
// (1 + p)(1 + q) / ((1 - p)(1 - q)). Both estimates are corrected for their bias in short series, and
// neither may narrow the interval.
double ar2_inflation(const std::vector<double>& deviations) {
  const auto count = static_cast<double>(deviations.size());
  const double square = lagged_product(deviations, 0);
  const double lag1 = lagged_product(deviations, 1) / square;
  const double lag2 = (lagged_product(deviations, 2) / square - lag1 * lag1) / (1 - lag1 * lag1);
  const double least = deviations.size() < 10 ? 0.6 : 0;  // so few cannot show their correlation
  const double first = std::clamp(lag1 + (1 + 4 * lag1) / count, least, 0.95);
  const double second = std::clamp(lag2 + (2 + 4 * lag2) / count, 0.0, 0.8);
  const double inflation = std::min((1 + first) / (1 - first) * (1 + second) / (1 - second), count / 2);
  // Correlated values also scatter less about their own mean than about the true one.
  return inflation * (count - 1) / (count - inflation);
}

}  // namespace

double SeedNoise::half_width(double risk) const {
  if (!is_known()) return 0;
  const double first = (control.runs > 1 ? control : candidate).variance / double(control.runs);
  const double second = (candidate.runs > 1 ? candidate : control).variance / double(candidate.runs);
  if (!(first + second > 0) || std::isinf(first + second)) return first + second == 0 ? 0 : INFINITY;
  const double share = first / (first + second);
  const double degrees = std::min(control.runs, candidate.runs) == 1
                             ? double(control.runs + candidate.runs - 2)
                             : 1 / (share * share / double(control.runs - 1) +
                                    (1 - share) * (1 - share) / double(candidate.runs - 1));
  return std::sqrt(first + second) * student_beyond(risk, degrees);
}

double Uncertainty::half_width(double risk) const {
  const double widening = risk < far_tail ? std::max(1.0, least_far_inflation / inflation) : 1;
  return std::hypot(standard_error * std::sqrt(widening) * critical_value(starts, risk),
                    seeds.half_width(risk));
}

std::size_t Uncertainty::starts_for(double distance, double risk) const {
  if (seeds.is_known()) {
    distance = room_beside(seeds.half_width(risk), distance);
    if (Uncertainty{starts, standard_error, inflation}.half_width(risk) < distance) return starts;
  }
  std::size_t needed = starts + 1;
  for (; needed < most_starts_quoted; needed += 1 + needed / 20) {
    const Uncertainty later{needed, standard_error * std::sqrt(double(starts) / double(needed)), inflation};
    if (later.half_width(risk) < distance) break;
  }
  return std::min(needed, most_starts_quoted);
}

std::size_t Uncertainty::seeds_for(double distance, double risk) const {
  constexpr std::size_t most_seeds_quoted = 1000;
  const double room = room_beside(Uncertainty{starts, standard_error, inflation}.half_width(risk), distance);
  const double control = (seeds.control.runs > 1 ? seeds.control : seeds.candidate).variance;
  const double candidate = (seeds.candidate.runs > 1 ? seeds.candidate : seeds.control).variance;
  std::size_t needed = std::max<std::size_t>(std::min(seeds.control.runs, seeds.candidate.runs), 2);
  while (needed < most_seeds_quoted &&
         !(SeedNoise{{needed, control}, {needed, candidate}}.half_width(risk) <= room))
    needed += 1 + needed / 20;
  return std::min(needed, most_seeds_quoted);
}

Uncertainty uncertainty_of(const Estimate& statistic) {
  std::vector<double> deviations = statistic.leave_one_out;
  Uncertainty result{.starts = std::max<std::size_t>(deviations.size(), 1), .standard_error = INFINITY};
  const auto count = static_cast<double>(result.starts);
  const double mean = std::accumulate(deviations.begin(), deviations.end(), 0.0) / count;
  if (result.starts < 3 || !std::isfinite(mean)) return result;
  for (double& deviation : deviations) deviation -= mean;
  const double variance = lagged_product(deviations, 0) * (count - 1) / count;
  if (variance > 0) result.inflation = ar2_inflation(deviations);
  result.standard_error = std::sqrt(variance * result.inflation);
  return result;
}

}  // namespace ensign
