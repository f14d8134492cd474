#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "pages/scores.hpp"
#include "scoring/pairing.hpp"

namespace ensign {
namespace {

constexpr std::size_t most_card_rows = 16;
constexpr std::size_t most_change_plots = 4;

Cell standing_cell(const CardCell& cell) {
  if (cell.standing == Standing::within) return {"within", Tone::good};
  if (cell.standing == Standing::beyond) return {"BEYOND", Tone::bad};
  return {"undecided", Tone::warning};
}

std::vector<const CardCell*> headline_cells_of(const Scorecard& card) {
  std::vector<const CardCell*> cells;
  for (const CardCell& cell : card.cells) {
    if (cell.headline) cells.push_back(&cell);
  }
  return cells;
}

std::vector<const CardCell*> worst_first(std::vector<const CardCell*> cells) {
  std::ranges::stable_sort(cells, {}, [](const CardCell* cell) {
    return std::pair(cell->standing == Standing::beyond      ? 0
                     : cell->standing == Standing::undecided ? 1
                                                             : 2,
                     sense_of(cell->metric) == Sense::skill ? cell->change : -cell->change);
  });
  return cells;
}

// A long card shows first what stands in the way of a pass.
void add_headline_table(const Scorecard& card, Section& section) {
  std::vector<const CardCell*> cells = headline_cells_of(card);
  const std::size_t all = cells.size();
  if (all > most_card_rows) {
    cells = worst_first(cells);
    cells.resize(most_card_rows);
  }
  Table table{{"period", "score", "lead (h)", "starts", "control", "change", "from", "to", "margin"}};
  for (const CardCell* cell : cells) {
    const std::string region = cell->key.region == "global" ? "" : ", " + cell->key.region;
    table.rows.push_back({cell->period, metric_label(cell->metric) + " " + cell->field + region,
                          format_plain(in_hours(cell->key.lead)), std::to_string(cell->starts),
                          format_number(cell->control, 4), change_in_words(cell->change, cell->metric),
                          change_in_words(cell->low, cell->metric), change_in_words(cell->high, cell->metric),
                          standing_cell(*cell)});
  }
  section.blocks.emplace_back(std::move(table));
  if (all == cells.size()) return;
  section.blocks.emplace_back(Paragraph{
      fmt::format("The worst {} of {} headline scores; the JSON and CSV have all.", cells.size(), all),
      Tone::muted});
}

// The change of one score by lead time, a line for each period.
LinePlot change_plot(const Scorecard& card, const CardCell& of, const std::string& title) {
  const bool is_acc = sense_of(of.metric) == Sense::skill;
  const double scale = is_acc ? 1 : 100;
  LinePlot plot{title, "lead time (h)", is_acc ? "change; less is worse" : "change (%); more is worse"};
  std::set<double> leads;
  for (const CardCell& cell : card.cells) {
    const bool same_score =
        cell.field == of.field && cell.key.region == of.key.region && cell.metric == of.metric;
    if (!same_score || !std::isfinite(cell.high - cell.low)) continue;
    if (plot.lines.empty() || plot.lines.back().label != cell.period) plot.lines.push_back({cell.period});
    LinePlot::Line& line = plot.lines.back();
    leads.insert(line.x.emplace_back(in_hours(cell.key.lead)));
    line.y.push_back(scale * cell.change);
    line.low.push_back(scale * cell.low);
    line.high.push_back(scale * cell.high);
  }
  if (leads.size() < 2) return {};
  const double margin = is_acc ? -card.rule.acc_margin : scale * card.rule.rmse_margin;
  plot.lines.push_back(
      {.label = "margin", .x = {*leads.begin(), *leads.rbegin()}, .y = {margin, margin}, .baseline = true});
  return plot;
}

void add_change_plots(const Scorecard& card, Section& section) {
  std::set<std::string> drawn;
  for (const CardCell* cell : worst_first(headline_cells_of(card))) {
    const std::string title =
        fmt::format("{} of {}, {}", metric_label(cell->metric), cell->field, cell->key.region);
    if (drawn.size() == most_change_plots || !drawn.insert(title).second) continue;
    LinePlot plot = change_plot(card, *cell, title);
    if (!plot.lines.empty()) section.blocks.emplace_back(std::move(plot));
  }
}

ScoreGrid::Mark mark_of(const CardCell& cell) {
  using enum ScoreGrid::Change;
  constexpr std::array changes{better, slightly_better, neutral, slightly_worse, worse};
  return {changes.at(cell.significance + 2), cell.headline && cell.standing == Standing::beyond,
          cell.headline && cell.standing == Standing::undecided,
          fmt::format("{}, {}", change_with_interval(cell), counted(cell.starts, "start"))};
}

// MAE says little that RMSE doesn't, and is drawn only where it decides.
ScoreGrid grid_of(const Scorecard& card) {
  std::set<Duration> leads;
  std::map<std::string, std::size_t> regions;
  std::map<std::string, std::size_t> fields;
  for (const CardCell& cell : card.cells) {
    leads.insert(cell.key.lead);
    regions.try_emplace(cell.key.region, regions.size());
    fields.try_emplace(cell.field, fields.size());
  }
  std::map<std::tuple<std::size_t, std::size_t, Metric>, ScoreGrid::Row> rows;
  for (const CardCell& cell : card.cells) {
    if (cell.metric == Metric::mae && !cell.headline) continue;
    ScoreGrid::Row& row = rows[{regions[cell.key.region], fields[cell.field], cell.metric}];
    row.labels = {cell.key.region, cell.field, metric_label(cell.metric)};
    row.marks.resize(card.periods.size(), std::vector<std::optional<ScoreGrid::Mark>>(leads.size()));
    const auto panel = std::ranges::find(card.periods, cell.period) - card.periods.begin();
    row.marks[panel][std::distance(leads.begin(), leads.find(cell.key.lead))] = mark_of(cell);
  }
  ScoreGrid grid{
      "The candidate against the control", {"region", "field", "score"}, card.periods, "lead time (h)"};
  for (const Duration lead : leads) grid.columns.push_back(format_plain(in_hours(lead)));
  for (auto& entry : rows) grid.rows.push_back(std::move(entry.second));
  return grid;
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
  Section picture{title, {grid_of(card)}, Depth::full};
  picture.blocks.emplace_back(
      Paragraph{"A hollow triangle is a change at 95% confidence for its cell alone, and a filled one also "
                "after correcting "
                "for the card's many cells. A change can be sure and still lie within the margin: only the "
                "margins of the "
                "headline scores decide.",
                Tone::muted});

  if (!card.identical) add_change_plots(card, picture);

  Section numbers{title + ": headline scores"};
  add_headline_table(card, numbers);
  numbers.blocks.emplace_back(Paragraph{
      fmt::format(
          "Margins: RMSE +{}%, ACC -{}. From and to are each a one-sided 95% bound that allows for "
          "the correlation of successive starts. To fail takes a wider bound, as the scores share its risk.",
          format_plain(100 * card.rule.rmse_margin), format_plain(card.rule.acc_margin)),
      Tone::muted});
  if (!card.notes.empty()) numbers.blocks.emplace_back(Bullets{card.notes});
  return {std::move(picture), std::move(numbers)};
}

}  // namespace ensign
