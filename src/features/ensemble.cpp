#include "features/ensemble.hpp"

#include <map>
#include <utility>

#include "core/checksum.hpp"

namespace ensign {

namespace {

template <class Value>
void keep_entries(std::vector<Value>& values, const std::vector<std::size_t>& indices) {
  if (values.empty()) return;
  std::vector<Value> kept;
  kept.reserve(indices.size());
  for (const auto index : indices) kept.push_back(std::move(values[index]));
  values = std::move(kept);
}

}  // namespace

Ensemble keep_features(const Ensemble& ensemble, const std::vector<std::size_t>& columns) {
  Ensemble kept = ensemble;
  keep_entries(kept.layout.features, columns);
  std::vector<std::size_t> fields;
  std::map<std::size_t, std::size_t> new_index;
  for (auto& feature : kept.layout.features) {
    const auto [entry, is_new] = new_index.emplace(feature.field, fields.size());
    if (is_new) fields.push_back(feature.field);
    feature.field = entry->second;
  }
  keep_entries(kept.layout.fields, fields);
  for (auto& run : kept.runs) {
    keep_entries(run.values, columns);
    keep_entries(run.resolutions, fields);
    keep_entries(run.checksums, fields);
    keep_entries(run.digests, fields);
  }
  return kept;
}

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
