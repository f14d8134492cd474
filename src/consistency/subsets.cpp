#include "consistency/subsets.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

constexpr double most_subsets = 1e6;

std::vector<std::vector<std::size_t>> all_subsets(std::size_t runs, std::size_t size) {
  std::vector<std::vector<std::size_t>> subsets;
  std::vector<char> taken(runs, 0);
  std::fill_n(taken.begin(), size, 1);
  do {
    auto& subset = subsets.emplace_back();
    for (std::size_t run = 0; run < runs; ++run) {
      if (taken[run] != 0) subset.push_back(run);
    }
  } while (std::prev_permutation(taken.begin(), taken.end()));
  return subsets;
}

}  // namespace

std::optional<SubsetPlan> parse_subsets(const std::string& text, std::size_t size) {
  if (text.empty()) return std::nullopt;
  if (size == 0) reject("--subset-size", "a subset of no runs tests nothing", "Give 1 or more");
  if (text == "all") return SubsetPlan{.size = size};
  const auto count = parse_number(text);
  if (!count || *count < 1 || *count > most_subsets || *count != std::floor(*count)) {
    reject("--subsets", fmt::format("'{}' is not a number of subsets", text),
           "Give 'all', or a count up to a million");
  }
  return SubsetPlan{static_cast<std::size_t>(*count), size};
}

double subset_total(std::size_t runs, std::size_t size) {
  double total = 1;
  for (std::size_t taken = 0; taken < size; ++taken) {
    total = total * (static_cast<double>(runs) - static_cast<double>(taken)) / static_cast<double>(taken + 1);
  }
  return total;
}

std::vector<std::vector<std::size_t>> choose_subsets(const SubsetPlan& plan, std::size_t runs,
                                                     std::uint64_t seed) {
  if (plan.size > runs) {
    reject("--subsets", fmt::format("there is no subset of {} among {}", plan.size, counted(runs, "run")),
           "Give more runs, or a smaller --subset-size");
  }
  if (!plan.count) {
    if (subset_total(runs, plan.size) > most_subsets) {
      reject("--subsets", fmt::format("{} runs have over a million subsets of {}", runs, plan.size),
             "Give a count, such as --subsets 1000");
    }
    return all_subsets(runs, plan.size);
  }
  Random random(seed, "subsets");
  std::vector<std::vector<std::size_t>> subsets(*plan.count);
  for (auto& subset : subsets) subset = random.sample(runs, plan.size);
  return subsets;
}

}  // namespace ensign
