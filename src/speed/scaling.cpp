#include "speed/scaling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "stats/decomposition.hpp"
#include "stats/distributions.hpp"

namespace ensign {
namespace {

constexpr double least_scatter = 0.005;  // no run time repeats better than this

/// Shared work, serial work, halo exchange, reductions and all-to-all traffic.
enum class Term { work, serial, halo, reduction, traffic };
constexpr std::array term_names{" / n", "", " / sqrt(n)", " log2(n)", " n"};

double term_value(Term term, double nodes) {
  const std::array values{1 / nodes, 1.0, 1 / std::sqrt(nodes), std::log2(nodes), nodes};
  return values.at(static_cast<std::size_t>(term));
}

using Row = std::vector<double>;

double row_product(const Row& left, const Row& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// A sum of terms or, without terms, a power of n.
struct Law {
  std::vector<Term> terms;
  Row coefficients;

  [[nodiscard]] bool is_physical() const { return terms.empty() || std::ranges::min(coefficients) > 0; }
  [[nodiscard]] double at(double nodes) const {
    if (terms.empty()) return std::exp(coefficients[0]) * std::pow(nodes, coefficients[1]);
    return row_product(coefficients, values(nodes, 1));
  }
  /// How the logarithm of the time follows each coefficient, near a time.
  [[nodiscard]] Row values(double nodes, double seconds) const {
    if (terms.empty()) return {1, std::log(nodes)};
    Row row(terms.size());
    std::ranges::transform(terms, row.begin(), [&](Term term) { return term_value(term, nodes) / seconds; });
    return row;
  }
  [[nodiscard]] std::string text() const {
    if (terms.empty()) {
      return fmt::format("{} n^{}", format_number(std::exp(coefficients[0])), format_number(coefficients[1]));
    }
    std::string sum;
    for (std::size_t at = 0; at < terms.size(); ++at) {
      sum += fmt::format("{}{}{}", at > 0 ? " + " : "", format_number(coefficients[at]),
                         term_names.at(static_cast<std::size_t>(terms[at])));
    }
    return sum;
  }
};

struct LawFit {
  Law law;
  Matrix rows;
  double squares = 0;  // of the residuals of the logarithms
  double degrees = 0;
  double most_nodes = 0;

  [[nodiscard]] double scatter() const { return squares / std::max(degrees, 1.0); }
  [[nodiscard]] double variance() const { return std::max(scatter(), least_scatter * least_scatter); }
  [[nodiscard]] double student() const { return student_beyond(0.025, std::max(degrees, 1.0)); }
};

/// Gauss-Newton on the logarithms, since the noise multiplies.
std::optional<LawFit> fit_law(const std::vector<Term>& terms, const std::vector<NodeTiming>& timings) {
  LawFit fit{{terms, Row(terms.empty() ? 2 : terms.size())}};
  Law& law = fit.law;
  for (int pass = 0; pass < 8; ++pass) {
    fit.rows = {};
    Row right(law.coefficients.size());
    for (const NodeTiming& timing : timings) {
      const double near = pass == 0 ? timing.seconds : law.at(timing.nodes);
      const Row row = law.values(timing.nodes, near);
      fit.rows.append_row(row);
      const double aim = terms.empty() ? std::log(timing.seconds) : 1 + std::log(timing.seconds / near);
      for (std::size_t at = 0; at < row.size(); ++at) right[at] += row[at] * aim;
    }
    law.coefficients = solve_normal_equations(fit.rows, right);
  }
  for (const NodeTiming& timing : timings)
    fit.squares += std::pow(std::log(timing.seconds / law.at(timing.nodes)), 2);
  if (!std::isfinite(fit.squares)) return {};
  fit.most_nodes = std::ranges::max(timings, {}, &NodeTiming::nodes).nodes;
  fit.degrees = static_cast<double>(timings.size() - law.coefficients.size());
  return fit;
}

std::set<double> node_counts(const std::vector<NodeTiming>& timings) {
  std::set<double> counts;
  for (const NodeTiming& timing : timings) counts.insert(timing.nodes);
  return counts;
}

std::vector<LawFit> fit_laws(const std::vector<NodeTiming>& timings) {
  using enum Term;
  const std::vector<std::vector<Term>> laws{{serial, work},
                                            {},
                                            {work, halo},
                                            {work, reduction},
                                            {work, traffic},
                                            {serial, work, halo},
                                            {serial, work, reduction},
                                            {serial, work, traffic}};
  const std::size_t counts = node_counts(timings).size();
  std::vector<LawFit> fits;
  for (const std::vector<Term>& terms : laws) {
    if (terms.size() > 2 && (terms.size() > counts || terms.size() == timings.size())) continue;
    if (std::optional<LawFit> fit = fit_law(terms, timings)) fits.push_back(std::move(*fit));
  }
  ensure(!fits.empty(), "a power law fits any timings at two node counts");
  return fits;
}

/// The errors of a sum's coefficients add, whereas those of a power's, and a run's own noise, multiply.
std::pair<double, double> prediction_interval(const LawFit& fit, double nodes) {
  const double seconds = fit.law.at(nodes);
  const Row row = fit.law.values(nodes, seconds);
  const double leverage = row_product(row, solve_normal_equations(fit.rows, row));
  const double noise = fit.student() * std::sqrt(fit.variance());
  const double width = std::min(noise * std::sqrt(1 + leverage), 50.0);
  if (fit.law.terms.empty()) return {seconds * std::exp(-width), seconds * std::exp(width)};
  const double reach = std::abs(seconds) * width;
  const double perfect = fit.law.at(fit.most_nodes) * std::min(1.0, fit.most_nodes / nodes);
  return {std::max(seconds - reach, perfect * std::exp(-2 * noise)),
          (seconds + reach) * std::exp(noise) / (1 + noise)};
}

const LawFit& closest_fit(const std::vector<LawFit>& fits) {
  return *std::ranges::min_element(
      fits, {}, [](const LawFit& fit) { return fit.law.is_physical() ? fit.scatter() : HUGE_VAL; });
}

/// A third term is used only where it fits significantly better than any two.
const LawFit& simplest_adequate(const std::vector<LawFit>& fits) {
  const LawFit& closest = closest_fit(fits);
  const LawFit& simple = *std::ranges::min_element(fits, {}, [](const LawFit& fit) {
    return fit.law.is_physical() && fit.law.coefficients.size() == 2 ? fit.squares : HUGE_VAL;
  });
  const double rounding = 1e-20;
  return simple.squares <= closest.squares + std::pow(closest.student(), 2) * closest.scatter() + rounding
             ? simple
             : closest;
}

}  // namespace

Projection project_scaling(const std::vector<NodeTiming>& timings, double nodes) {
  const std::vector<LawFit> fits = fit_laws(timings);
  const Law& law = simplest_adequate(fits).law;
  Projection projection{nodes, law.at(nodes), law.at(nodes), law.at(nodes), law.text()};
  const LawFit& closest = closest_fit(fits);
  for (const LawFit& fit : fits) {
    if (fit.squares > closest.squares + std::pow(closest.student(), 2) * closest.variance()) continue;
    const auto [low, high] = prediction_interval(fit, nodes);
    // A cost that noise made negative may yet be real, but it never makes a run shorter.
    if (fit.law.is_physical() || fit.law.at(nodes) > projection.seconds)
      projection.low = std::min(projection.low, low);
    projection.high = std::max(projection.high, high);
  }
  return projection;
}

std::vector<Projection> leave_each_count_out(const std::vector<NodeTiming>& timings) {
  std::vector<Projection> projections;
  for (const double count : node_counts(timings)) {
    std::vector<NodeTiming> others = timings;
    std::erase_if(others, [&](const NodeTiming& timing) { return timing.nodes == count; });
    projections.push_back(project_scaling(others, count));
  }
  return projections;
}

}  // namespace ensign
