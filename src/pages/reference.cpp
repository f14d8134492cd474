#include "pages/reference.hpp"

#include <algorithm>

#include "consistency/exact.hpp"
#include "consistency/reasons.hpp"
#include "consistency/rounding.hpp"
#include "consistency/spoiled_members.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "ensign/test_setup.hpp"
#include "pages/judgement.hpp"

namespace ensign {

Report::Content describe_reference(const Reference& reference, const std::string& command) {
  const auto& [layout, runs] = reference.members;
  const auto spreads = feature_spreads(reference);
  std::vector<std::string> held;
  Json features = Json::array();
  for (std::size_t column = 0; column < spreads.size(); ++column) {
    const auto& spread = spreads[column];
    const auto& name = layout.features[column].name;
    if (!spread.responds) held.push_back(name);
    features.push_back(
        {{"name", name}, {"mean", spread.mean}, {"sigma", spread.sigma}, {"responds", spread.responds}});
  }
  Facts facts{{{"Members", std::to_string(runs.size())},
               {"Features", fmt::format("{} ({}), from {}", layout.features.size(), layout.set,
                                        counted(layout.fields.size(), "variable"))}}};
  if (!layout.times.empty()) facts.items.emplace_back("Output time", describe(layout.times));
  if (reference.recipe) facts.items.emplace_back("Amplitude", format_plain(reference.recipe->amplitude));
  const Coverage coverage{layout.fields.size(),
                          std::max<std::size_t>(1, layout.times.size()),
                          {},
                          layout.left_out,
                          reference.filter.idle_excludes(layout.left_out)};
  auto notes = bluntness_notes(reference.members);
  for (const std::string& note : coverage_notes(coverage)) notes.push_back(note);
  notes.insert(notes.end(), layout.notes.begin(), layout.notes.end());
  if (!held.empty()) {
    notes.push_back(
        fmt::format("Constant or rounding noise, and so held to a rounding bound: {}.", listed(held)));
  }
  const double alpha = RuleSetup{}.alpha;
  if (!reference.tolerance && smallest_p_value(runs.size(), 3) > alpha) {
    notes.push_back(
        fmt::format("These are too few members to test 3 runs at alpha {}.", format_plain(alpha)));
  }
  Report::Content content{.command = command,
                          .title = "Reference ensemble",
                          .judges = false,
                          .verdict = Verdict::pass,
                          .summary = coverage_text(coverage)};
  content.sections.push_back({"", {facts}});
  if (!notes.empty()) content.sections.push_back({"", {Bullets{notes}}});
  content.json = {{"file", reference.name},       {"members", runs.size()},
                  {"features", features},         {"coverage", coverage_json(coverage)},
                  {"history", reference.history}, {"notes", notes}};
  return content;
}

}  // namespace ensign
