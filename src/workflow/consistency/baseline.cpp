#include "workflow/consistency/baseline.hpp"

#include <algorithm>
#include <chrono>

#include "consistency/exact.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "ensign/test_setup.hpp"
#include "features/rounding.hpp"
#include "report/numbers.hpp"
#include "workflow/consistency/outliers.hpp"

namespace ensign {

void check_members(const Reference& reference) {
  const auto& runs = reference.members.runs;
  if (runs.size() < 2) {
    reject(reference.name, fmt::format("a reference cannot be made of {}", counted(runs.size(), "run")),
           "Give each member of a perturbed ensemble as an argument of its own: 30 or more is best");
  }
  if (const auto repeat = find_repeat(runs)) {
    const auto& [first, second] = *repeat;
    if (runs[first].name == runs[second].name)
      reject(runs[first].name, "the same run is given twice", "Give each once");
    reject(runs[second].name,
           fmt::format("the perturbation had no effect: it is identical to {}", runs[first].name),
           "Check that the model uses each member's seed, and that the amplitude is above the rounding of "
           "its state");
  }
  if (const auto outliers = find_outliers(reference.members); !outliers.empty() && outliers[0].blown_up) {
    reject(runs[outliers[0].member].name,
           fmt::format("it seems to have blown up: it alone makes the spread of {} {} times as large",
                       reference.members.layout.features[outliers[0].feature].name,
                       format_number(outliers[0].inflation, 2)),
           "Run it again or leave it out, or exclude a variable that is meant to be so");
  }
  feature_spreads(reference);
}

void record(Reference& reference, const std::string& event) {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  const auto now = format_time(advance(DateTime{}, std::chrono::duration_cast<Duration>(since_epoch)));
  auto line = fmt::format("{}: {}", now, event);
  std::replace(line.begin(), line.end(), '\n', ' ');
  reference.history.push_back(line);
  reference.provenance.emplace("made", now);
}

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
  Facts facts{
      {{"Members", std::to_string(runs.size())},
       {"Features", fmt::format("{} ({}), from {}", layout.features.size(), feature_set_name(layout.set),
                                counted(layout.fields.size(), "variable"))}}};
  if (!layout.times.empty()) facts.items.emplace_back("Output time", describe(layout.times));
  if (reference.recipe) facts.items.emplace_back("Amplitude", format_plain(reference.recipe->amplitude));
  auto notes = outlier_notes(reference.members);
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
  Report::Content content{
      .command = command, .title = "Reference ensemble", .judges = false, .verdict = Verdict::pass};
  content.sections.push_back({"", {facts}});
  if (!notes.empty()) content.sections.push_back({"", {Bullets{notes}}});
  content.json = {{"file", reference.name},
                  {"members", runs.size()},
                  {"features", features},
                  {"history", reference.history},
                  {"notes", notes}};
  return content;
}

}  // namespace ensign
