#include <fmt/core.h>

#include <algorithm>

#include "report/characters.hpp"
#include "report/html/svg.hpp"

namespace ensign::html {
namespace {

using Change = ScoreGrid::Change;

/// As many as fit across a printed page.
constexpr std::size_t most_grid_columns = 24;

std::string triangle(Change change) {
  constexpr const char* up = "M6 1l5.5 10h-11z";
  constexpr const char* down = "M6 11l5.5-10h-11z";
  const auto path = [](const char* style, const char* shape) {
    return fmt::format(R"(<svg width="12" height="12"><path class="{}" d="{}"/></svg>)", style, shape);
  };
  switch (change) {
    case Change::better: return path("better", up);
    case Change::slightly_better: return path("better hollow", up);
    case Change::slightly_worse: return path("worse hollow", down);
    case Change::worse: return path("worse", down);
    case Change::neutral: break;
  }
  return path("neutral", "M3 4.5h6v3h-6z");
}

std::string mark_content(const ScoreGrid::Mark& mark) {
  const bool only_a_question = mark.undecided && mark.change == Change::neutral;
  return fmt::format(R"(<span class="score{}" role="img" title="{}">{}{}</span>)",
                     mark.beyond_margin ? " beyond"
                     : mark.undecided   ? " undecided"
                                        : "",
                     xml_escaped(mark.detail), only_a_question ? "" : triangle(mark.change),
                     mark.undecided ? "?" : "");
}

std::string grid_legend() {
  const auto item = [](const ScoreGrid::Mark& mark, const char* meaning) {
    return fmt::format("<span>{}{}</span>", mark_content(mark), meaning);
  };
  return item({Change::better}, "better") + item({Change::slightly_better}, "probably better") +
         item({Change::neutral}, "no clear change") + item({Change::slightly_worse}, "probably worse") +
         item({Change::worse}, "worse") +
         item({.change = Change::worse, .beyond_margin = true}, "beyond the margin") +
         item({.undecided = true}, "not shown to be within the margin");
}

/// The panels and columns that one table holds.
struct GridPart {
  std::size_t first_panel;
  std::size_t end_panel;
  std::size_t first_column;
  std::size_t end_column;
};

std::string grid_head(const ScoreGrid& grid, const GridPart& part) {
  std::string panels = fmt::format(R"(<td colspan="{}"></td>)", grid.headings.size());
  std::string columns;
  for (const std::string& heading : grid.headings) columns += "<th>" + xml_escaped(heading) + "</th>";
  for (std::size_t panel = part.first_panel; panel < part.end_panel; ++panel) {
    panels += fmt::format(R"(<th class="panel first" colspan="{}">{}</th>)",
                          part.end_column - part.first_column, xml_escaped(grid.panels[panel]));
    for (std::size_t column = part.first_column; column < part.end_column; ++column) {
      columns += fmt::format(R"(<th class="lead{}">{}</th>)", column == part.first_column ? " first" : "",
                             xml_escaped(grid.columns[column]));
    }
  }
  return fmt::format("<thead><tr>{}</tr><tr>{}</tr></thead>\n", panels, columns);
}

std::string grid_row(const ScoreGrid& grid, std::size_t index, const GridPart& part) {
  const ScoreGrid::Row& row = grid.rows[index];
  std::string cells;
  bool repeats = index > 0;
  bool starts_group = false;
  for (std::size_t at = 0; at < grid.headings.size(); ++at) {
    repeats = repeats && row.labels.at(at) == grid.rows[index - 1].labels.at(at);
    if (at == 0) starts_group = !repeats;
    cells +=
        fmt::format("<td{}>{}</td>", repeats ? R"( class="repeat")" : "", xml_escaped(row.labels.at(at)));
  }
  for (std::size_t panel = part.first_panel; panel < part.end_panel; ++panel) {
    for (std::size_t column = part.first_column; column < part.end_column; ++column) {
      std::optional<ScoreGrid::Mark> mark;
      if (panel < row.marks.size() && column < row.marks[panel].size()) mark = row.marks[panel][column];
      cells += fmt::format(R"(<td class="lead{}">{}</td>)", column == part.first_column ? " first" : "",
                           mark ? mark_content(*mark) : "");
    }
  }
  return fmt::format("<tr{}>{}</tr>\n", starts_group ? R"( class="group")" : "", cells);
}

}  // namespace

std::string draw(const ScoreGrid& grid) {
  const std::size_t columns = std::clamp<std::size_t>(grid.columns.size(), 1, most_grid_columns);
  const std::size_t panels = most_grid_columns / columns;
  std::string tables;
  for (std::size_t panel = 0; panel < grid.panels.size(); panel += panels) {
    for (std::size_t column = 0; column < grid.columns.size(); column += columns) {
      const GridPart part{panel, std::min(panel + panels, grid.panels.size()), column,
                          std::min(column + columns, grid.columns.size())};
      tables += R"(<div class="scroll"><table class="card">)" + grid_head(grid, part) + "<tbody>";
      for (std::size_t row = 0; row < grid.rows.size(); ++row) tables += grid_row(grid, row, part);
      tables += "</tbody></table></div>\n";
    }
  }
  return fmt::format(R"(<figure class="scorecard"><figcaption>{} <small>Columns: {}</small></figcaption>
<div class="legend">{}</div>{}</figure>)",
                     xml_escaped(grid.title), xml_escaped(grid.column_label), grid_legend(), tables);
}

}  // namespace ensign::html
