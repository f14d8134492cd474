#include "features/ensemble.hpp"

#include <map>

#include "core/checksum.hpp"

namespace ensign {

Matrix values_of(const std::vector<Run>& runs) {
  Matrix values;
  for (const auto& run : runs) values.append_row(run.values);
  return values;
}

bool same_run(const Run& a, const Run& b) {
  const auto agree = [](const auto& x, const auto& y) { return x.empty() || y.empty() || x == y; };
  return a.values == b.values && agree(a.digests, b.digests) && agree(a.checksums, b.checksums);
}

std::optional<std::array<std::size_t, 2>> find_repeat(const std::vector<Run>& runs) {
  std::map<std::uint64_t, std::vector<std::size_t>> by_values;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    auto& alike = by_values[checksum(runs[run].values)];
    for (const auto earlier : alike) {
      if (same_run(runs[earlier], runs[run])) return std::array{earlier, run};
    }
    alike.push_back(run);
  }
  return std::nullopt;
}

std::string feature_set_name(FeatureSet set) {
  return std::array{"means", "rich", "tolerance"}.at(static_cast<std::size_t>(set));
}

std::string statistic_name(Statistic statistic) {
  return std::array{"mean", "deviation", "minimum", "maximum"}.at(static_cast<std::size_t>(statistic));
}

}  // namespace ensign
