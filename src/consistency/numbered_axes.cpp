#include "consistency/numbered_axes.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
namespace ensign {
std::optional<Reduction> with_axes_of(const Layout& expected, const Reduction& reduction) {
  const Layout& own = reduction.layout;
  if (own.is_recorded == expected.is_recorded || own.slab_levels == 0 ||
      own.times.size() != expected.times.size())
    return std::nullopt;
  Reduction adapted = reduction;
  Layout& layout = adapted.layout;
  layout.times = expected.times;
  for (Field& field : layout.fields) {
    for (OutputTime& time : field.times)
      time = expected.times[std::ranges::find_if(
                                own.times, [&](const OutputTime& other) { return same_time(time, other); }) -
                            own.times.begin()];
    const Field* wanted = expected.find(field.name);
    if (wanted != nullptr && wanted->levels.size() == field.levels.size()) field.levels = wanted->levels;
  }
  std::map<std::pair<std::string, std::size_t>, std::string> labels;
  for (const Feature& feature : expected.features) {
    if (feature.level) labels[{expected.fields[feature.field].name, *feature.level}] = feature.place;
  }
  for (Feature& feature : layout.features) {
    const auto label =
        feature.level ? labels.find({layout.fields[feature.field].name, *feature.level}) : labels.end();
    if (label != labels.end()) feature.place = label->second;
  }
  return adapted;
}

}  // namespace ensign
