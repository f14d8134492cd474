#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ensign {

/// Repeats a test on subsets of the runs.
struct SubsetPlan {
  std::optional<std::size_t> count;  // absent for all of them
  std::size_t size = 3;
};

/// From "all" or a count; absent for an empty text.
std::optional<SubsetPlan> parse_subsets(const std::string& text, std::size_t size);

double subset_total(std::size_t runs, std::size_t size);

std::vector<std::vector<std::size_t>> choose_subsets(const SubsetPlan& plan, std::size_t runs,
                                                     std::uint64_t seed);

}  // namespace ensign
