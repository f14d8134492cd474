#include "pages/twins.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "consistency/reasons.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

std::optional<std::string> time_label(const Judgement& judgement, const TwinField& field) {
  return field.time ? std::optional(judgement.times[*field.time]) : std::nullopt;
}

Json excess_json(const TwinExcess& excess) {
  return {{"bias", excess.bias}, {"distance", excess.distance}, {"wild", excess.wild}};
}

}  // namespace

Section twin_section(const Judgement& judgement, const TwinResult& twin) {
  Table table{{"variable", "time", "RMS difference", "limit", "units", "worst check, in limits"}};
  const std::size_t rows = std::min<std::size_t>(judgement.passed() ? 3 : 8, twin.fields.size());
  for (const TwinField& field : std::span(twin.fields).first(rows)) {
    const double worst = field.excess.worst();
    table.rows.push_back(
        {field.variable,
         time_label(judgement, field).value_or(""),
         format_number(field.difference, 2),
         format_number(field.limit, 2),
         field.units,
         {format_number(worst, 2), worst > 1 && !judgement.passed() ? Tone::bad : Tone::plain}});
  }
  Section section{"Twins less their members", {table}};
  if (const auto& pca = judgement.pca) {
    section.blocks.emplace_back(
        Paragraph{fmt::format("The PCA test of the same runs against the other {} finds them {}{}. It does "
                              "not decide: it misses small bugs, and can fail honest rounding.",
                              counted(pca->members, "member"), finding_name(pca->finding),
                              judgement.p_value ? " (p = " + format_p_value(*judgement.p_value) + ")" : "")});
  }
  return section;
}

Json twin_json(const Judgement& judgement, const TwinResult& twin) {
  Json fields = Json::array();
  for (const TwinField& field : twin.fields) {
    fields.push_back({{"variable", field.variable},
                      {"time", or_null(time_label(judgement, field))},
                      {"units", field.units},
                      {"difference", field.difference},
                      {"limit", field.limit},
                      {"excess", excess_json(field.excess)}});
  }
  return {{"trusted", twin.trusted},
          {"dithered", twin.dithered},
          {"excess", excess_json(twin.excess)},
          {"fields", fields}};
}

std::vector<Section> place_sections(const FaultPlace& place) {
  Facts facts{{{"First seen in", location_text(place.location)}}};
  if (place.cell)
    facts.items.emplace_back(
        "Largest difference",
        fmt::format("{} in cell {}, counting from 0",
                    with_units(format_signed(place.cell_difference), place.units), *place.cell));
  std::vector<Section> sections{{"Where", {facts}}};
  const DifferenceMap& map = place.map;
  if (map.values.empty()) return sections;
  const Location field{place.location.variable, place.location.time, place.location.level};
  sections.push_back(
      {"",
       {MapPlot{
           .title = location_text(field) +
                    (place.cell ? ": a twin less its member"
                                : ": the difference, estimated from its means by latitude and by longitude"),
           .value_label = place.units.empty() ? "difference" : fmt::format("difference ({})", place.units),
           .west = map.west,
           .east = map.east,
           .south = map.south,
           .north = map.north,
           .columns = map.columns,
           .values = map.values,
           .diverging = true}},
       Depth::full});
  return sections;
}

Json location_json(const std::optional<FaultPlace>& place) {
  if (!place) return {};
  const Location& location = place->location;
  return {{"variable", location.variable},
          {"time", or_null(location.time)},
          {"level", or_null(location.level)},
          {"latitude", or_null(location.latitude)},
          {"longitude", or_null(location.longitude)},
          {"cell", or_null(place->cell)},
          {"difference", or_null(place->size)}};
}

}  // namespace ensign
