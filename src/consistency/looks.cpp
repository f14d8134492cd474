#include "consistency/looks.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>
#include "consistency/exact.hpp"
#include "core/numbers.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

struct Look {
  std::size_t runs = 0;
  double alpha = 0;
};

/// The last look has the most power, and gets three fifths of alpha.
std::vector<Look> plan_looks(std::size_t members, std::size_t first, std::size_t most, double alpha) {
  std::vector<Look> looks;
  for (std::size_t runs = first; runs < most; runs *= 2) looks.push_back({runs});
  double left = alpha;
  for (Look& look : looks) {
    look.alpha = std::max(0.4 * alpha / real(looks.size()), smallest_p_value(members, look.runs));
    left -= look.alpha;
  }
  if (looks.empty() || left < alpha / 4) return {{first, alpha}};
  looks.push_back({most, left});
  return looks;
}

}  // namespace

Judgement judge_in_looks(const Reference& reference, const RuleSetup& setup, std::size_t first,
                         std::size_t most, const std::function<Candidate(std::size_t)>& runs_up_to) {
  // Above this p-value, further runs seldom end in a failure.
  constexpr double unsuspicious = 0.3;
  const std::vector<Look> looks = plan_looks(reference.members.runs.size(), first, most, setup.alpha);
  for (std::size_t index = 0;; ++index) {
    RuleSetup shared = setup;
    shared.alpha = looks[index].alpha;
    Judgement judgement = Judge(reference, shared).judge(runs_up_to(looks[index].runs));
    if (index + 1 < looks.size() && judgement.passed() && judgement.p_value.value_or(1) <= unsuspicious)
      continue;
    if (judgement.alpha) judgement.alpha = setup.alpha;
    if (judgement.passed() && judgement.p_value && *judgement.p_value <= setup.alpha) {
      judgement.notes.push_back(
          fmt::format("Runs were added while the test was undecided, so this last look fails only at a "
                      "p-value of {} or less.",
                      format_number(shared.alpha)));
    }
    return judgement;
  }
}

}  // namespace ensign
