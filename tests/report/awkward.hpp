#pragma once

#include <cmath>

#include "report/content.hpp"

/// A failed result with every kind of block, in which every text is `name` and numbers include `odd`.
inline ensign::Report::Content awkward_content(const std::string& name, double odd = NAN) {
  using namespace ensign;
  const std::vector<Block> blocks{
      Paragraph{name},
      Bullets{{name}},
      Verbatim{name},
      Table{{name, name}, {{name, "1"}, {name}}},
      Facts{{{name, name}}},
      LinePlot{
          name, name, name, {{name, {1, 2, 3}, {1, odd, 2}, {0, odd, odd}, {2, odd, 3}}, {name, {odd}, {1}}}},
      LinePlot{name, name, name, {{name, {1}, {odd}}}},
      DotPlot{name, name, {name, name}, {{name, {{0.5, odd}}}}, 2, name},
      MapPlot{.title = name, .value_label = name, .columns = 2, .values = {1, odd, -2, 0}, .diverging = true},
      MapPlot{.title = name, .value_label = name, .columns = 1, .values = {odd}},
      ScoreGrid{name, {name}, {name}, name, {name, name}, {{{name}, {{ScoreGrid::Mark{.detail = name}}}}}}};
  Report::Content content{.command = "test",
                          .title = name,
                          .verdict = Verdict::fail,
                          .summary = name,
                          .sections = {{name, blocks}},
                          .checks = {{name, name, Check::State::failed, name, name, odd}},
                          .inputs = {name},
                          .arguments = {name}};
  content.json["name"] = name;
  content.json["value"] = odd;
  return content;
}
