#include "features/ensemble.hpp"

#include <algorithm>
#include <set>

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

const Field* Layout::find(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

Ensemble keep_features(const Ensemble& ensemble, const std::function<bool(const Feature&)>& keeps) {
  Ensemble kept = ensemble;
  std::vector<std::size_t> columns;
  std::set<std::size_t> used_fields;
  std::set<std::pair<std::size_t, std::optional<std::size_t>>> used_pairs;
  auto all_pairs = used_pairs;
  // A time at which every field is wholly missing has no feature, and is tested all the same.
  std::set<std::size_t> used_times;
  for (std::size_t time = 0; time < kept.layout.times.size(); ++time) used_times.insert(time);
  for (const Feature& feature : kept.layout.features) {
    if (feature.time) used_times.erase(*feature.time);
    all_pairs.emplace(feature.field, feature.time);
  }
  for (std::size_t column = 0; column < kept.layout.features.size(); ++column) {
    const Feature& feature = kept.layout.features[column];
    if (!keeps(feature)) continue;
    columns.push_back(column);
    used_fields.insert(feature.field);
    used_pairs.emplace(feature.field, feature.time);
    if (feature.time) used_times.insert(*feature.time);
  }
  const std::vector fields(used_fields.begin(), used_fields.end());
  const std::vector times(used_times.begin(), used_times.end());
  keep_entries(kept.layout.features, columns);
  keep_entries(kept.layout.fields, fields);
  keep_entries(kept.layout.times, times);
  std::vector<std::size_t> slabs;
  for (std::size_t index = 0; index < kept.layout.slabs.size(); ++index) {
    const Slab& slab = kept.layout.slabs[index];
    const bool is_tested =
        used_fields.contains(slab.field) && (!slab.time || used_times.contains(*slab.time));
    if (is_tested &&
        (used_pairs.contains({slab.field, slab.time}) || !all_pairs.contains({slab.field, slab.time})))
      slabs.push_back(index);
  }
  keep_entries(kept.layout.slabs, slabs);
  const auto renumber = [&](auto& item) {
    item.field = std::ranges::lower_bound(fields, item.field) - fields.begin();
    if (item.time) item.time = std::ranges::lower_bound(times, *item.time) - times.begin();
  };
  std::ranges::for_each(kept.layout.features, renumber);
  std::ranges::for_each(kept.layout.slabs, renumber);
  for (auto& run : kept.runs) {
    keep_entries(run.digests, slabs);
    keep_entries(run.values, columns);
    keep_entries(run.sketches, columns);
    keep_entries(run.resolutions, fields);
    keep_entries(run.checksums, fields);
    keep_entries(run.sum_checksums, fields);
  }
  return kept;
}

Matrix values_of(const std::vector<Run>& runs) {
  Matrix values;
  for (const auto& run : runs) values.append_row(run.values);
  return values;
}

bool same_run(const Run& a, const Run& b) {
  // Sums in another order, as on a GPU, differ in their last bits. Checksums do not.
  if (!a.checksums.empty() && !b.checksums.empty()) return a.checksums == b.checksums;
  return a.values == b.values &&
         (a.sum_checksums.empty() || b.sum_checksums.empty() || a.sum_checksums == b.sum_checksums);
}

}  // namespace ensign
