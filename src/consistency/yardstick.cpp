#include "consistency/yardstick.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "consistency/wild_runs.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

constexpr double bound_tail = 0.05;

/// A build's mean shift and its runs' deviation in one feature, both in reference sigma.
struct Moved {
  double shift = 0;
  double spread = 0;
};

std::vector<Moved> moves_of(const std::vector<Moments>& reference, const Matrix& runs) {
  const std::vector<Moments> moments = column_moments(runs);
  std::vector<Moved> moves;
  for (std::size_t column = 0; column < moments.size(); ++column) {
    const double sigma = reference[column].deviation;
    moves.push_back({in_sigma(reference[column].shift_to(moments[column]), sigma),
                     in_sigma(moments[column].deviation, sigma)});
  }
  return moves;
}

/// One-sided confidence bounds on the size of a feature's shift, each missed with probability `tail`.
class ShiftBounds {
 public:
  ShiftBounds(std::size_t members, std::size_t runs, bool noisy, double tail)
      : noisy_(noisy),
        usual_margin_(student_beyond(tail, real(members - 1)) *
                      std::sqrt(1 / real(members) + 1 / real(runs))),
        margin_per_spread_(student_beyond(tail, real(runs - 1)) / std::sqrt(real(runs))),
        sigma_too_small_(1 - std::sqrt(chi_squared_beyond(1 - tail, real(members - 1)) / real(members - 1))),
        sigma_too_large_(std::sqrt(chi_squared_beyond(tail, real(members - 1)) / real(members - 1)) - 1) {}

  /// For runs that spread as the members do.
  [[nodiscard]] double usual_margin() const { return usual_margin_; }
  /// For runs that may spread more: a low precision adds noise of its own.
  [[nodiscard]] double wide_margin(const Moved& moved) const {
    return std::max(usual_margin_, margin_per_spread_ * moved.spread);
  }
  /// Pays for the runs' few degrees of freedom only in a noisy build.
  [[nodiscard]] double margin(const Moved& moved) const {
    return noisy_ ? wide_margin(moved) : usual_margin_ * std::max(1.0, moved.spread);
  }
  // The error of the means and that of the reference's sigma are independent, and add in squares.
  [[nodiscard]] double high(const Moved& moved) const {
    return std::abs(moved.shift) + std::hypot(wide_margin(moved), sigma_too_large_ * moved.shift);
  }
  [[nodiscard]] double low(const Moved& moved) const {
    return std::max(0.0, std::abs(moved.shift) - std::hypot(margin(moved), sigma_too_small_ * moved.shift));
  }

 private:
  bool noisy_;
  double usual_margin_;
  double margin_per_spread_;
  double sigma_too_small_;
  double sigma_too_large_;
};

template <class Value>
double largest_over(const std::vector<Moved>& moves, Value value) {
  double largest = 0;
  for (const Moved& moved : moves) largest = std::max(largest, value(moved));
  return largest;
}

/// Whether the runs spread more than members would, in any feature.
bool is_noisy(const std::vector<Moved>& moves, std::size_t runs) {
  const double degrees = real(runs - 1);
  const double plausible = std::sqrt(chi_squared_beyond(0.01 / real(moves.size()), degrees) / degrees);
  return largest_over(moves, [](const Moved& moved) { return moved.spread; }) > plausible;
}

/// The upper bound needs no allowance for the number of features: it holds if the truly largest one's does.
/// The lower bound allows for those that could be the largest.
LargestShift largest_shift(const std::vector<Moved>& moves, std::size_t members, std::size_t runs) {
  const bool noisy = is_noisy(moves, runs);
  const ShiftBounds single(members, runs, noisy, bound_tail);
  const ShiftBounds all(members, runs, noisy, bound_tail / real(moves.size()));
  const double surely_reached = largest_over(moves, [&](const Moved& moved) { return all.low(moved); });
  const auto contenders =
      std::ranges::count_if(moves, [&](const Moved& moved) { return single.high(moved) >= surely_reached; });
  const ShiftBounds contending(members, runs, noisy, bound_tail / static_cast<double>(contenders));

  const auto largest =
      std::ranges::max_element(moves, {}, [](const Moved& moved) { return std::abs(moved.shift); });
  return {{std::abs(largest->shift),
           largest_over(moves, [&](const Moved& moved) { return contending.low(moved); }),
           largest_over(moves, [&](const Moved& moved) { return single.high(moved); })},
          static_cast<std::size_t>(largest - moves.begin())};
}

double ratio_of(double size, double yardstick) {
  return yardstick > 0 ? size / yardstick : std::numeric_limits<double>::infinity();
}

void require_two_runs(std::string_view build, const Matrix& runs) {
  if (runs.rows() >= 2) return;
  reject(build, fmt::format("the size of a shift cannot be bounded from {}", counted(runs.rows(), "run")),
         "Give at least 2 runs, or better 3");
}

}  // namespace

YardstickResult weigh_against_yardstick(const Matrix& reference, const Matrix& candidate,
                                        const Matrix& yardstick, const YardstickOptions& options) {
  require_two_runs("the candidate", candidate);
  require_two_runs("the yardstick", yardstick);
  const std::size_t members = reference.rows();
  const std::size_t columns = reference.columns();
  ensure(members > 1 && columns > 0 && candidate.columns() == columns && yardstick.columns() == columns,
         "both builds have the reference's features");
  const std::vector<Moments> moments = floored_moments(reference, options.sigma_floor);
  const std::vector<Moved> moves = moves_of(moments, candidate);
  const std::vector<Moved> accepted = moves_of(moments, yardstick);

  YardstickResult result;
  result.candidate = largest_shift(moves, members, candidate.rows());
  result.yardstick = largest_shift(accepted, members, yardstick.rows());
  const Bounded& size = result.candidate.size;
  const Bounded& limit = result.yardstick.size;
  result.ratio = {ratio_of(size.estimate, limit.estimate), ratio_of(size.low, limit.high),
                  ratio_of(size.high, limit.low)};
  result.smaller = size.high < limit.low;

  constexpr double rare = 0.005;
  const double moved_by_chance =
      ShiftBounds(members, candidate.rows(), false, rare / 2 / real(columns)).usual_margin();
  const ShiftBounds of_candidate(members, candidate.rows(), is_noisy(moves, candidate.rows()), bound_tail);
  const ShiftBounds of_yardstick(members, yardstick.rows(), is_noisy(accepted, yardstick.rows()), bound_tail);
  for (std::size_t column = 0; column < columns; ++column) {
    // Within one feature the error of sigma cancels.
    const double moved = std::abs(moves[column].shift);
    const double margin =
        std::hypot(of_candidate.margin(moves[column]), of_yardstick.margin(accepted[column]));
    if (moved > moved_by_chance && moved + margin >= std::abs(accepted[column].shift)) {
      result.exceeding.push_back({column, moves[column].shift, accepted[column].shift});
    }
  }
  std::ranges::stable_sort(result.exceeding, std::greater{}, [](const auto& excess) {
    return std::abs(excess.candidate) - std::abs(excess.yardstick);
  });

  std::vector<double> limits = wild_limits(reference, moments, candidate.rows(), rare);
  for (double& sigmas : limits) sigmas += limit.high;
  result.stray_run = !find_wild_runs(candidate, moments, limits).empty();
  result.within = result.smaller && !result.stray_run && !(options.strict && !result.exceeding.empty());
  return result;
}

}  // namespace ensign
