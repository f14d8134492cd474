#include "store/layout_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "features/feature_sets.hpp"

namespace ensign {
namespace {

constexpr std::array storage_names{"float64", "float32", "float16", "integer", "packed"};

template <class Names>
std::size_t place_of(const std::string& name, const Names& names, const std::string& file) {
  const auto found = std::ranges::find(names, name, [](const auto& known) { return std::string(known); });
  if (found == names.end()) reject_damaged_reference(file, fmt::format("'{}' has no meaning in it", name));
  return found - names.begin();
}

/// Writes a property of each item as a variable along the items' dimension.
template <class Item>
auto column_writer(const NetcdfGroup& group, const std::string& dimension, const std::vector<Item>& items) {
  group.add_dimension(dimension, items.size());
  return [&group, dimension, &items](const std::string& name, const auto& pick) {
    write_array(group, dimension + "_" + name, {dimension}, column_of(items, pick));
  };
}

template <class Item>
class ColumnReader {
 public:
  ColumnReader(const NetcdfGroup& group, std::string dimension, const std::string& file)
      : items(group.dimension(dimension).value_or(0)),
        group_(group),
        dimension_(std::move(dimension)),
        file_(file) {}

  template <class Value, class Store>
  void read(const std::string& name, const Store& store) {
    const auto values = read_array<Value>(group_, dimension_ + "_" + name, items.size(), file_);
    for (std::size_t index = 0; index < items.size(); ++index) store(items[index], values[index]);
  }
  template <class Value>
  void read(const std::string& name, Value Item::*member) {
    read<Value>(name, [member](Item& item, const Value& value) { item.*member = value; });
  }

  std::vector<Item> items;

 private:
  const NetcdfGroup& group_;
  std::string dimension_;
  const std::string& file_;
};

void write_times(const NetcdfGroup& group, const std::string& dimension,
                 const std::vector<OutputTime>& times) {
  const auto write = column_writer(group, dimension, times);
  write("valid", [](const OutputTime& time) { return time.valid ? format_time(*time.valid) : ""; });
  write("lead", [](const OutputTime& time) { return time.lead ? format_duration(*time.lead) : ""; });
  write("index", &OutputTime::index);
}

std::vector<OutputTime> read_times(const NetcdfGroup& group, const std::string& dimension,
                                   const std::string& file) {
  ColumnReader<OutputTime> times(group, dimension, file);
  times.read<std::string>("valid", [](OutputTime& time, const auto& text) { time.valid = parse_time(text); });
  times.read<std::string>("lead",
                          [](OutputTime& time, const auto& text) { time.lead = parse_duration(text); });
  times.read("index", &OutputTime::index);
  return times.items;
}

void write_fields(const NetcdfGroup& group, const std::vector<Field>& fields) {
  const auto write = column_writer(group, "field", fields);
  write("name", &Field::name);
  write("units", &Field::units);
  write("storage", [](const Field& field) {
    return std::string(storage_names.at(static_cast<std::size_t>(field.resolution.storage)));
  });
  write("quantum", [](const Field& field) { return field.resolution.quantum; });
  write("mask", &Field::mask);
  write("missing", &Field::missing);
  write("values", &Field::values);
  write("grid", [](const Field& field) { return field.grid.description; });
  write("weights", [](const Field& field) { return field.grid.weight_source; });
  write("cells", [](const Field& field) { return field.grid.cells; });
  write("rows", [](const Field& field) { return field.grid.rows; });
  write("levels", [](const Field& field) { return field.levels.size(); });
  group.add_dimension("projection", GridFingerprint{}.projections.size());
  write_array(group, "field_fingerprint", {"field", "projection"},
              rows_of(fields, [](const Field& field) { return field.grid.projections; }));
  const auto levels = rows_of(fields, &Field::levels);
  group.add_dimension("level", levels.size());
  write_array(group, "level_value", {"level"}, levels);
}

std::vector<Field> read_fields(const NetcdfGroup& group, const std::string& file) {
  ColumnReader<Field> fields(group, "field", file);
  fields.read("name", &Field::name);
  fields.read("units", &Field::units);
  fields.read<std::string>("storage", [&](Field& field, const auto& name) {
    field.resolution.storage = static_cast<Storage>(place_of(name, storage_names, file));
  });
  fields.read<double>("quantum", [](Field& field, double step) { field.resolution.quantum = step; });
  fields.read("mask", &Field::mask);
  fields.read("missing", &Field::missing);
  fields.read("values", &Field::values);
  fields.read<std::string>("grid", [](Field& field, const auto& text) { field.grid.description = text; });
  fields.read<std::string>("weights",
                           [](Field& field, const auto& text) { field.grid.weight_source = text; });
  fields.read<std::size_t>("cells", [](Field& field, std::size_t cells) { field.grid.cells = cells; });
  fields.read<std::size_t>("rows", [](Field& field, std::size_t rows) { field.grid.rows = rows; });

  const auto levels = read_array<double>(group, "level_value", group.dimension("level").value_or(0), file);
  auto next = levels.begin();
  fields.read<std::uint32_t>("levels", [&](Field& field, std::uint32_t count) {
    if (count > levels.end() - next) reject_damaged_reference(file, "it has too few levels");
    field.levels.assign(next, next + count);
    next += count;
  });
  const std::size_t width = GridFingerprint{}.projections.size();
  const auto projections = read_array<double>(group, "field_fingerprint", fields.items.size() * width, file);
  for (std::size_t index = 0; index < fields.items.size(); ++index) {
    std::copy_n(&projections[index * width], width, fields.items[index].grid.projections.begin());
  }
  return fields.items;
}

void write_features(const NetcdfGroup& group, const std::vector<Feature>& features) {
  const auto write = column_writer(group, "feature", features);
  write("name", &Feature::name);
  write("field", &Feature::field);
  write("statistic", &Feature::statistic);
  write("place", &Feature::place);
  write("time", [](const Feature& feature) { return feature.time ? static_cast<int>(*feature.time) : -1; });
  write("magnitude", &Feature::magnitude);
  write("cells", &Feature::effective_cells);
}

std::vector<Feature> read_features(const NetcdfGroup& group, const std::string& file) {
  ColumnReader<Feature> features(group, "feature", file);
  features.read("name", &Feature::name);
  features.read("field", &Feature::field);
  features.read("statistic", &Feature::statistic);
  features.read("place", &Feature::place);
  features.read<int>("time", [](Feature& feature, int time) {
    if (time >= 0) feature.time = static_cast<std::size_t>(time);
  });
  features.read("magnitude", &Feature::magnitude);
  features.read("cells", &Feature::effective_cells);
  return features.items;
}

void write_gaps(const NetcdfGroup& group, const std::vector<Field>& fields) {
  const std::vector<Gap> gaps = rows_of(fields, &Field::gaps);
  write_array(group, "field_gaps", {"field"},
              column_of(fields, [](const Field& field) { return field.gaps.size(); }));
  write_times(group, "gap", column_of(gaps, &Gap::time));
  write_array(group, "gap_missing", {"gap"}, column_of(gaps, &Gap::missing));
}

void read_gaps(const NetcdfGroup& group, std::vector<Field>& fields, const std::string& file) {
  const auto counts = read_array<std::size_t>(group, "field_gaps", fields.size(), file);
  const auto times = read_times(group, "gap", file);
  const auto missing = read_array<std::size_t>(group, "gap_missing", times.size(), file);
  for (std::size_t field = 0, gap = 0; field < fields.size(); ++field) {
    if (counts[field] > times.size() - gap) reject_damaged_reference(file, "it has too few gaps");
    for (; fields[field].gaps.size() < counts[field]; ++gap)
      fields[field].gaps.push_back({times[gap], missing[gap]});
  }
}

/// A field's times are those of its features, unless it has more values than that: it is wholly missing at
/// some.
void find_field_times(Layout& layout) {
  std::vector<std::set<std::size_t>> by_field(layout.fields.size());
  for (const Feature& feature : layout.features) {
    if (feature.time) by_field[feature.field].insert(*feature.time);
  }
  for (std::size_t index = 0; index < by_field.size(); ++index) {
    Field& field = layout.fields[index];
    for (const std::size_t time : by_field[index]) field.times.push_back(layout.times[time]);
    const std::size_t values =
        field.times.size() * field.grid.cells * std::max<std::size_t>(1, field.levels.size());
    if (!field.times.empty() && field.values > values) field.times = layout.times;
  }
}

}  // namespace

void reject_damaged_reference(const std::string& file, const std::string& cause) {
  reject(file, "the reference is damaged: " + cause, "Restore it from version control, or make it again");
}

void write_layout(const NetcdfGroup& group, const Layout& layout) {
  group.set("features", layout.set);
  group.set("source", std::string(layout.from_fields ? "fields" : "global means"));
  group.set("notes", join(layout.notes, "\n"));
  group.set("left_out", join(layout.left_out, "\n"));
  write_times(group, "time", layout.times);
  write_fields(group, layout.fields);
  write_features(group, layout.features);
  if (layout.knows_gaps) write_gaps(group, layout.fields);
}

Layout read_layout(const NetcdfGroup& group, const std::string& file) {
  Layout layout{.set = group.text("features").value_or(""),
                .from_fields = group.text("source") != "global means",
                .knows_gaps = group.has_variable("field_gaps"),
                .times = read_times(group, "time", file),
                .fields = read_fields(group, file),
                .features = read_features(group, file)};
  if (const auto notes = group.text("notes").value_or(""); !notes.empty()) layout.notes = split(notes, '\n');
  if (const auto names = group.text("left_out").value_or(""); !names.empty())
    layout.left_out = split(names, '\n');
  if (layout.set != tolerance_features) place_of(layout.set, feature_set_names(), file);
  if (layout.knows_gaps) read_gaps(group, layout.fields, file);
  const auto is_sound = [&](const Feature& feature) {
    return feature.field < layout.fields.size() && (!feature.time || *feature.time < layout.times.size()) &&
           std::isfinite(feature.magnitude) && feature.magnitude >= 0 && feature.effective_cells >= 1;
  };
  if (layout.features.empty() || !std::all_of(layout.features.begin(), layout.features.end(), is_sound)) {
    reject_damaged_reference(file, "its list of features is not sound");
  }
  find_field_times(layout);
  return layout;
}

}  // namespace ensign
