#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.hpp"
#include "report/numbers.hpp"
#include "workflow/scoring/describe.hpp"
#include "workflow/scoring/score_plots.hpp"

namespace ensign {
namespace {

constexpr std::size_t most_score_rows = 120;
constexpr std::size_t most_build_tables = 6;
constexpr std::size_t most_lead_columns = 8;

std::string score_text(const Series& series, Metric metric, Convention convention) {
  const double value = score_of(series, metric, convention);
  if (std::isnan(value)) return "";
  if (metric == Metric::acc) return fmt::format("{:.4f}", value);
  return metric == Metric::bias ? format_signed(value) : format_number(value, 4);
}

std::string convention_in_words(Convention convention) {
  switch (convention) {
    case Convention::wb2:
      return "wb2 (WeatherBench 2): cell-area weights; uncentred ACC, averaged over starts";
    case Convention::wbx:
      return "wbx (WeatherBench-X): cell-area weights; uncentred ACC from moments pooled over starts";
    case Convention::wmo: break;
  }
  return "wmo: cos(latitude) weights; centred ACC, averaged by Fisher's z";
}

// A note that not every build has says whose it is.
std::vector<std::string> notes_of(const std::vector<NamedScores>& builds) {
  std::vector<std::string> notes;
  for (const NamedScores& build : builds) {
    for (const std::string& note : build.scores->notes) {
      std::vector<std::string> whose;
      for (const NamedScores& other : builds) {
        if (std::ranges::count(other.scores->notes, note) > 0) whose.push_back(other.name);
      }
      add_note(notes, whose.size() == builds.size() ? note : listed(whose) + ": " + note);
    }
  }
  return notes;
}

Section method_section(const std::vector<NamedScores>& builds) {
  const Scores& scores = *builds.front().scores;
  std::vector<std::string> grids;
  std::set<DateTime> starts;
  for (const Series& series : scores.series) {
    add_note(grids, series.grid);
    for (const StartSums& sums : series.starts) starts.insert(sums.start);
  }
  Facts facts{{{"Truth", scores.truth},
               {"Climatology", scores.climatology.empty() ? "none, so no ACC" : scores.climatology},
               {"Grid", join(grids, "; ")},
               {"Convention", convention_in_words(scores.convention)}}};
  if (starts.size() > 1) {
    facts.items.emplace_back("Starts",
                             fmt::format("{}, from {} to {}", starts.size(), format_time(*starts.begin()),
                                         format_time(*starts.rbegin())));
  } else if (!starts.empty() && *starts.begin() != DateTime{}) {
    facts.items.emplace_back("Start", format_time(*starts.begin()));
  }
  Section section{"How it was scored", {std::move(facts)}};
  if (std::vector<std::string> notes = notes_of(builds); !notes.empty())
    section.blocks.emplace_back(Bullets{std::move(notes)});
  return section;
}

ScorePanel evenly_thinned(const ScorePanel& panel) {
  if (panel.size() <= most_lead_columns) return panel;
  ScorePanel some;
  for (std::size_t at = 0; at < most_lead_columns; ++at)
    some.push_back(panel[at * (panel.size() - 1) / (most_lead_columns - 1)]);
  return some;
}

Table build_table(const ScorePanel& panel, const std::vector<NamedScores>& builds,
                  const std::vector<Metric>& metrics) {
  const Convention convention = builds.front().scores->convention;
  const std::string& units = panel.front()->units;
  const bool alone = metrics.size() == 1;
  const bool has_units = !units.empty() && metrics.front() != Metric::acc;
  Table table{{(alone ? metric_label(metrics.front()) + " of " : "") + panel_label(panel) +
               (has_units ? " (" + units + ")" : "")}};
  for (const Metric metric : metrics) {
    for (const Series* series : panel)
      table.headings.push_back(
          fmt::format("{}{:g} h", alone ? "" : metric_label(metric) + " ", in_hours(series->key.lead)));
  }
  const auto add_row = [&](const std::string& name, Tone tone, const auto& series_for) {
    std::vector<Cell> row{{name, tone}};
    for (const Metric metric : metrics) {
      for (const Series* first : panel)
        row.emplace_back(score_text(series_for(*first), metric, convention), tone);
    }
    if (std::ranges::count(row, "", &Cell::text) + 1 < std::ssize(row)) table.rows.push_back(std::move(row));
  };
  for (const NamedScores& build : builds) {
    add_row(build.name, Tone::plain, [&](const Series& first) {
      const Series* own = build.scores->find(first.key);
      return own != nullptr ? *own : Series{};
    });
  }
  for (const Baseline baseline : {Baseline::persistence, Baseline::climatology}) {
    add_row(baseline_name(baseline), Tone::muted,
            [&](const Series& first) { return baseline_series(first, baseline); });
  }
  return table;
}

std::vector<Cell> score_row(const Series& series, Convention convention) {
  std::vector<Cell> row{field_label(series), series.units, series.key.region,
                        format_plain(in_hours(series.key.lead)), std::to_string(series.starts.size())};
  for (const Metric metric :
       {Metric::rmse, Metric::bias, Metric::mae, Metric::acc, Metric::crps, Metric::spread}) {
    row.emplace_back(score_text(series, metric, convention));
  }
  const auto add_ratio = [&](Metric above, Metric below) {
    const double ratio = score_of(series, above, convention) / score_of(series, below, convention);
    row.emplace_back(std::isfinite(ratio) ? fmt::format("{:.2f}", ratio) : "");
  };
  add_ratio(Metric::spread, Metric::rmse);
  add_ratio(Metric::activity, Metric::truth_activity);
  for (const Baseline baseline : {Baseline::persistence, Baseline::climatology}) {
    row.emplace_back(score_text(baseline_series(series, baseline), Metric::rmse, convention), Tone::muted);
  }
  return row;
}

std::vector<Section> with_plots_and_method(Section tables, const std::vector<NamedScores>& builds) {
  std::vector<Section> sections = plot_scores(builds);
  sections.insert(sections.begin(), std::move(tables));
  sections.push_back(method_section(builds));
  return sections;
}

}  // namespace

std::vector<Section> describe_builds(const std::vector<NamedScores>& builds) {
  if (builds.empty()) return {};
  const std::vector<ScorePanel> panels = panels_of(*builds.front().scores);
  Section tables{"Scores against " + builds.front().scores->truth};
  for (const ScorePanel& whole : std::span(panels).first(std::min(panels.size(), most_build_tables))) {
    const ScorePanel panel = evenly_thinned(whole);
    const auto add_table = [&](const std::vector<Metric>& metrics) {
      Table table = build_table(panel, builds, metrics);
      if (!table.rows.empty()) tables.blocks.emplace_back(std::move(table));
    };
    if (2 * panel.size() <= most_lead_columns) {
      add_table({Metric::rmse, Metric::acc});
    } else {
      add_table({Metric::rmse});
      add_table({Metric::acc});
    }
  }
  if (panels.size() > most_build_tables) {
    tables.blocks.emplace_back(Paragraph{
        fmt::format("{} of {} fields and regions; the JSON has all.", most_build_tables, panels.size()),
        Tone::muted});
  }
  return with_plots_and_method(std::move(tables), builds);
}

std::vector<Section> describe_scores(const Scores& scores) {
  Table table{{"field", "units", "region", "lead (h)", "starts", "RMSE", "bias", "MAE", "ACC", "CRPS",
               "spread", "spread/skill", "activity", "persistence", "climatology"}};
  for (const ScorePanel& panel : panels_of(scores)) {
    for (const Series* series : scores.series.size() > most_score_rows ? evenly_thinned(panel) : panel) {
      if (table.rows.size() < most_score_rows) table.rows.push_back(score_row(*series, scores.convention));
    }
  }
  const auto shows = [&](const char* heading) {
    const auto column = std::ranges::find(table.headings, heading) - table.headings.begin();
    return std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].text.empty(); });
  };
  std::vector<std::string> legend;
  if (shows("CRPS")) legend.emplace_back("RMSE, bias, MAE and ACC are those of the ensemble's mean.");
  if (shows("activity")) legend.emplace_back("Activity is relative to the truth's.");
  if (shows("persistence") || shows("climatology"))
    legend.emplace_back("The baselines' columns give their RMSE.");
  if (table.rows.size() < scores.series.size()) {
    legend.push_back(
        fmt::format("{} of {} rows; --csv and --json have all.", table.rows.size(), scores.series.size()));
  }
  Section section{"Scores against " + scores.truth, {std::move(table)}};
  if (!legend.empty()) section.blocks.emplace_back(Paragraph{join(legend, " "), Tone::muted});
  return with_plots_and_method(std::move(section), {{"forecast", &scores}});
}

}  // namespace ensign
