#include "pages/inspection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "data/quantity.hpp"
#include "report/content.hpp"

namespace ensign {
namespace {

const char* storage_word(Storage storage) {
  return std::array{"float64", "float32", "float16", "integer", "packed"}.at(
      static_cast<std::size_t>(storage));
}

template <class Number>
std::string some_of(const std::vector<Number>& numbers) {
  if (numbers.size() > 14) return format_plain(numbers.front()) + " to " + format_plain(numbers.back());
  std::vector<std::string> words(numbers.size());
  std::transform(numbers.begin(), numbers.end(), words.begin(),
                 [](Number number) { return format_plain(number); });
  return join(words, ", ");
}

struct PositionRange {
  double south = 90;
  double north = -90;
  double west = HUGE_VAL;
  double east = -HUGE_VAL;
};

PositionRange position_range(const Grid& grid) {
  const bool by_rows = grid.kind == GridKind::rectilinear;
  PositionRange extent;
  for (const double latitude : by_rows ? grid.row_latitudes : grid.cell_latitudes) {
    extent.south = std::fmin(extent.south, latitude);
    extent.north = std::fmax(extent.north, latitude);
  }
  for (const double longitude : by_rows ? grid.column_longitudes : grid.cell_longitudes) {
    extent.west = std::fmin(extent.west, longitude);
    extent.east = std::fmax(extent.east, longitude);
  }
  return extent;
}

std::string grid_in_words(const Grid& grid) {
  if (grid.kind == GridKind::none) return describe(grid);
  const PositionRange extent = position_range(grid);
  const std::string place = grid.has_positions()
                                ? fmt::format("latitude {:.4g} to {:.4g}, longitude {:.5g} to {:.5g}",
                                              extent.south, extent.north, extent.west, extent.east)
                                : "no positions";
  if (grid.stations) return fmt::format("{}; {}", describe(grid), place);
  const std::string weights = grid.weight_source.empty()
                                  ? "equal weights, since it has no cell areas: give them with --grid"
                                  : "weights from " + grid.weight_source;
  return fmt::format("{}; {}; {}", describe(grid), place, weights);
}

std::string levels_in_words(const Levels& levels) {
  if (levels.values.empty()) return "";
  return fmt::format("{} in {}: {} {}", counted(levels.count(), "level"), levels.name, some_of(levels.values),
                     levels.units);
}

struct TimeSpan {
  std::set<DateTime> starts;
  std::set<Duration> leads;
  std::optional<DateTime> first;  // valid time
  std::optional<DateTime> last;
};

TimeSpan span_of(const TimeSteps& steps) {
  TimeSpan span;
  for (const TimeStep& step : steps) {
    if (step.start) span.starts.insert(*step.start);
    if (step.lead) span.leads.insert(*step.lead);
    if (step.valid && (!span.first || step.valid < span.first)) span.first = step.valid;
    if (step.valid > span.last) span.last = step.valid;
  }
  return span;
}

std::string from_to(const std::string& first, const std::string& last) {
  return first == last ? first : first + " to " + last;
}

std::string times_in_words(const Variable& variable, const TimeSpan& span) {
  if (!variable.has_time) return "";
  const std::string count = counted(variable.times.size(), "time");
  if (variable.times.front() == TimeStep{}) return count + ", with no dates";
  const bool is_usual =
      variable.calendar == Calendar::standard || variable.calendar == Calendar::proleptic_gregorian;
  const std::string calendar =
      is_usual ? "" : fmt::format(" ({} calendar)", calendar_name(variable.calendar));
  if (!span.starts.empty() && !span.leads.empty() && span.leads != std::set{Duration(0)}) {
    return fmt::format("{}, {}; {}, {}{}", counted(span.starts.size(), "start"),
                       from_to(format_time(*span.starts.begin()), format_time(*span.starts.rbegin())),
                       counted(span.leads.size(), "lead"),
                       from_to(format_duration(*span.leads.begin()), format_duration(*span.leads.rbegin())),
                       calendar);
  }
  if (span.first && span.last)
    return fmt::format("{}: {}{}", count, from_to(format_time(*span.first), format_time(*span.last)),
                       calendar);
  return fmt::format("{}: {}", count,
                     from_to(describe(variable.times.front()), describe(variable.times.back())));
}

Json times_json(const Variable& variable, const TimeSpan& span) {
  Json hours = Json::array();
  for (const Duration lead : span.leads) hours.push_back(static_cast<double>(lead.count()) / 3600);
  return {{"count", variable.has_time ? variable.times.size() : 0},
          {"first", span.first ? Json(format_time(*span.first)) : Json()},
          {"last", span.last ? Json(format_time(*span.last)) : Json()},
          {"calendar", calendar_name(variable.calendar)},
          {"starts", span.starts.size()},
          {"lead_hours", hours}};
}

Json grid_json(const Grid& grid) {
  constexpr std::array kinds{"rectilinear", "reduced", "curvilinear", "unstructured", "none"};
  return {{"kind", kinds.at(static_cast<std::size_t>(grid.kind))},
          {"description", describe(grid)},
          {"cells", grid.cells},
          {"has_positions", grid.has_positions()},
          {"weights", grid.weight_source.empty() ? "equal" : grid.weight_source}};
}

Json variable_json(const InspectedVariable& inspected, const TimeSpan& span) {
  const Variable& variable = *inspected.variable;
  const ValueRange range = inspected.range.value_or(ValueRange{});
  const std::optional<Quantity> quantity = identify_quantity(variable.name, variable.standard_name);
  return {{"name", variable.name},
          {"units", variable.units},
          {"min", range.finite > 0 ? Json(range.least) : Json()},
          {"max", range.finite > 0 ? Json(range.most) : Json()},
          {"missing", inspected.range ? Json(range.missing) : Json()},
          {"infinite", inspected.range ? Json(range.infinite) : Json()},
          {"role", inspected.is_weights ? "weights" : "field"},
          {"long_name", variable.long_name},
          {"quantity", quantity ? Json(quantity->name) : Json()},
          {"storage", storage_word(variable.storage)},
          {"grid", grid_json(*variable.grid)},
          {"levels",
           {{"name", variable.levels.name},
            {"units", variable.levels.units},
            {"values", variable.levels.values}}},
          {"times", times_json(variable, span)},
          {"members", variable.members}};
}

// Each different grid or axis is described once, and the table refers to it by a letter.
class Legend {
 public:
  std::string refer(const std::string& kind, const std::string& words) {
    if (words.empty()) return "-";
    std::vector<std::string>& known = by_kind_[kind];
    const std::size_t index = std::find(known.begin(), known.end(), words) - known.begin();
    if (index == known.size()) known.push_back(words);
    return letter(index);
  }
  [[nodiscard]] std::size_t count(const std::string& kind) { return by_kind_[kind].size(); }
  void add_to(Facts& facts, const std::string& kind, bool with_letters) {
    for (std::size_t index = 0; index < count(kind); ++index) {
      facts.items.emplace_back(with_letters ? kind + " " + letter(index) : kind,
                               trimmed(by_kind_[kind][index]));
    }
  }

 private:
  static std::string letter(std::size_t index) {
    return static_cast<char>('A' + index % 26) + (index < 26 ? "" : std::to_string(index / 26));
  }
  std::map<std::string, std::vector<std::string>> by_kind_;
};

std::vector<Cell> variable_row(const InspectedVariable& inspected) {
  const Variable& variable = *inspected.variable;
  const ValueRange range = inspected.range.value_or(ValueRange{});
  const auto number = [&](double value) { return range.finite > 0 ? format_number(value, 5) : "-"; };
  const auto all = static_cast<double>(range.finite + range.missing + range.infinite);
  std::string missing = range.missing > 0 ? format_percent(static_cast<double>(range.missing) / all) : "-";
  if (range.infinite > 0) missing += fmt::format(", {} infinite", range.infinite);
  return {variable.name,      variable.units, number(range.least),
          number(range.most), missing,        storage_word(variable.storage)};
}

Section omissions_section(const Dataset& dataset, Json& json) {
  std::map<std::string, std::vector<std::string>> by_reason;
  json = Json::array();
  for (const Omission& omission : dataset.omitted) {
    by_reason[omission.reason].push_back(omission.name);
    json.push_back({{"name", omission.name}, {"reason", omission.reason}});
  }
  Bullets bullets;
  for (const auto& [reason, names] : by_reason)
    bullets.items.push_back(fmt::format("{}: {}", join(names, ", "), reason));
  return {"Left out", {bullets}};
}

Section variables_section(const std::vector<InspectedVariable>& variables, Facts& facts, Json& json) {
  const std::array<std::string, 4> kinds{"Grid", "Levels", "Times", "Members"};
  Legend legend;
  Table table{{"variable", "units", "min", "max", "missing", "stored as"}};
  std::array<std::vector<std::string>, 4> letters;
  std::map<const TimeStep*, TimeSpan> spans;
  json = Json::array();
  for (const InspectedVariable& inspected : variables) {
    const Variable& variable = *inspected.variable;
    const auto [span, is_new] = spans.try_emplace(&variable.times.front());
    if (is_new) span->second = span_of(variable.times);
    json.push_back(variable_json(inspected, span->second));
    if (inspected.is_weights && variables.front().is_weights != inspected.is_weights) continue;
    table.rows.push_back(variable_row(inspected));
    const std::array words{
        grid_in_words(*variable.grid), levels_in_words(variable.levels),
        times_in_words(variable, span->second),
        variable.members.empty()
            ? ""
            : fmt::format("{}: {}", counted(variable.members.size(), "member"), some_of(variable.members))};
    for (std::size_t kind = 0; kind < kinds.size(); ++kind)
      letters[kind].push_back(legend.refer(kinds[kind], words[kind]));
  }
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const bool differs = std::adjacent_find(letters[kind].begin(), letters[kind].end(),
                                            std::not_equal_to()) != letters[kind].end();
    legend.add_to(facts, kinds[kind], differs);
    if (differs) table.headings.push_back(lowercase(kinds[kind]));
    for (std::size_t row = 0; differs && row < table.rows.size(); ++row)
      table.rows[row].emplace_back(letters[kind][row]);
  }
  return {"Variables", {table}};
}

}  // namespace

Report describe_inspection(const Dataset& dataset, const std::vector<InspectedVariable>& variables) {
  Report::Content content{
      .command = "inspect", .title = dataset.name, .judges = false, .verdict = Verdict::pass};
  content.summary =
      fmt::format("{} in {}.", counted(dataset.variables.size(), "variable"),
                  dataset.files.size() == 1 ? dataset.name : counted(dataset.files.size(), "file"));
  content.json = {{"format", dataset.format}, {"files", dataset.files}, {"era5", dataset.is_era5}};
  Facts facts{{{"Format", dataset.format}}};
  const Section table = variables_section(variables, facts, content.json["variables"]);
  content.sections = {{"", {facts}}, table};
  const Section omissions = omissions_section(dataset, content.json["omitted"]);
  if (!dataset.omitted.empty()) content.sections.push_back(omissions);
  if (!dataset.notes.empty()) content.sections.push_back({"Notes", {Bullets{dataset.notes}}});
  content.json["notes"] = dataset.notes;
  return Report(std::move(content));
}

}  // namespace ensign
