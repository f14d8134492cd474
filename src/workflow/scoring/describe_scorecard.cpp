#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "report/numbers.hpp"
#include "scoring/pairing.hpp"
#include "workflow/scoring/describe.hpp"

namespace ensign {
namespace {

constexpr std::size_t most_card_rows = 24;
constexpr std::size_t most_grid_leads = 10;

Cell standing_cell(const CardCell& cell) {
  if (cell.standing == Standing::within) return {"within", Tone::good};
  if (cell.standing == Standing::beyond) return {"BEYOND", Tone::bad};
  return {fmt::format("undecided, needs {}", cell.starts_needed.value_or(0)), Tone::warning};
}

// A long card shows first what stands in the way of a pass.
void add_headline_table(const Scorecard& card, Section& section) {
  std::vector<const CardCell*> cells;
  for (const CardCell& cell : card.cells) {
    if (cell.headline) cells.push_back(&cell);
  }
  const std::size_t all = cells.size();
  if (all > most_card_rows) {
    std::ranges::stable_sort(cells, {}, [](const CardCell* cell) {
      return std::pair(cell->standing == Standing::beyond      ? 0
                       : cell->standing == Standing::undecided ? 1
                                                               : 2,
                       cell->metric == Metric::acc ? cell->change : -cell->change);
    });
    cells.resize(most_card_rows);
  }
  Table table{
      {"period", "score", "lead (h)", "starts", "control", "candidate", "change (90% interval)", "margin"}};
  for (const CardCell* cell : cells) {
    const std::string region = cell->key.region == "global" ? "" : ", " + cell->key.region;
    table.rows.push_back({cell->period, metric_label(cell->metric) + " " + cell->field + region,
                          format_plain(in_hours(cell->key.lead)), std::to_string(cell->starts),
                          format_number(cell->control, 4), format_number(cell->candidate, 4),
                          change_with_interval(*cell), standing_cell(*cell)});
  }
  section.blocks.emplace_back(std::move(table));
  if (all == cells.size()) return;
  section.blocks.emplace_back(Paragraph{
      fmt::format("The worst {} of {} headline scores; the JSON and CSV have all.", cells.size(), all),
      Tone::muted});
}

ScoreGrid::Mark mark_of(const CardCell& cell) {
  using enum ScoreGrid::Change;
  constexpr std::array changes{better, slightly_better, neutral, slightly_worse, worse};
  return {changes.at(cell.significance + 2), cell.headline && cell.standing == Standing::beyond,
          cell.headline && cell.standing == Standing::undecided,
          fmt::format("{}, {}", change_with_interval(cell), counted(cell.starts, "start"))};
}

ScoreGrid grid_of(const Scorecard& card, const std::string& region, const std::vector<Duration>& leads) {
  ScoreGrid grid{region, {"field", "score"}, card.periods, "lead time (h)"};
  for (const Duration lead : leads) grid.columns.push_back(format_plain(in_hours(lead)));
  std::map<std::string, std::size_t> field_order;
  std::map<std::pair<std::size_t, Metric>, ScoreGrid::Row> rows;
  for (const CardCell& cell : card.cells) {
    const auto lead = std::ranges::find(leads, cell.key.lead);
    if (cell.key.region != region || lead == leads.end()) continue;
    const std::size_t field = field_order.try_emplace(cell.field, field_order.size()).first->second;
    ScoreGrid::Row& row = rows[{field, cell.metric}];
    row.labels = {cell.field, metric_label(cell.metric)};
    row.marks.resize(card.periods.size(), std::vector<std::optional<ScoreGrid::Mark>>(leads.size()));
    row.marks[std::ranges::find(card.periods, cell.period) - card.periods.begin()][lead - leads.begin()] =
        mark_of(cell);
  }
  for (auto& entry : rows) grid.rows.push_back(std::move(entry.second));
  return grid;
}

// One grid for all regions. Many lead times are split over several, so that none is too wide for a page.
std::vector<ScoreGrid> grids_of(const Scorecard& card) {
  std::vector<std::string> regions;
  std::vector<Duration> leads;
  for (const CardCell& cell : card.cells) {
    add_note(regions, cell.key.region);
    if (std::ranges::find(leads, cell.key.lead) == leads.end()) leads.push_back(cell.key.lead);
  }
  std::ranges::sort(leads);
  const std::size_t width = card.periods.size() > 2 ? most_grid_leads : 2 * most_grid_leads;
  std::vector<ScoreGrid> grids;
  for (std::size_t first = 0; first < leads.size(); first += width) {
    const std::span some = std::span(leads).subspan(first, std::min(width, leads.size() - first));
    ScoreGrid all;
    for (const std::string& region : regions) {
      ScoreGrid own = grid_of(card, region, {some.begin(), some.end()});
      for (ScoreGrid::Row& row : own.rows) row.labels.insert(row.labels.begin(), region);
      own.rows.insert(own.rows.begin(), all.rows.begin(), all.rows.end());
      all = std::move(own);
    }
    all.title = "The candidate against the control";
    all.headings.insert(all.headings.begin(), "region");
    grids.push_back(std::move(all));
  }
  return grids;
}

}  // namespace

std::string standing_name(Standing standing) {
  return standing == Standing::within ? "within" : standing == Standing::beyond ? "beyond" : "undecided";
}

std::string change_with_interval(const CardCell& cell) {
  std::string change = change_in_words(cell.change, cell.metric);
  if (!std::isfinite(cell.high - cell.low)) return change;
  return fmt::format("{} ({} to {})", change, change_in_words(cell.low, cell.metric),
                     change_in_words(cell.high, cell.metric));
}

std::vector<Section> describe_scorecard(const Scorecard& card, const std::string& title) {
  Section picture{title, {}, Depth::full};
  for (ScoreGrid& grid : grids_of(card)) picture.blocks.emplace_back(std::move(grid));
  picture.blocks.emplace_back(Paragraph{
      "A filled triangle is a change at 95% confidence over the whole card, a hollow one at 95% for its cell "
      "alone. A change can be sure and still lie within the margin: only the margins of the headline scores "
      "decide.",
      Tone::muted});

  Section numbers{title + ": headline scores"};
  add_headline_table(card, numbers);
  numbers.blocks.emplace_back(Paragraph{
      fmt::format(
          "Margins: RMSE +{}%, ACC -{}. Each end of an interval is a one-sided 95% bound that allows for "
          "the correlation of successive starts.",
          format_plain(100 * card.rule.rmse_margin), format_plain(card.rule.acc_margin)),
      Tone::muted});
  if (!card.notes.empty()) numbers.blocks.emplace_back(Bullets{card.notes});
  return {std::move(picture), std::move(numbers)};
}

}  // namespace ensign
