#include "workflow/gate/describe_verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "report/numbers.hpp"
#include "workflow/consistency/describe.hpp"
#include "workflow/consistency/diagnosis.hpp"
#include "workflow/scoring/describe.hpp"
#include "workflow/timing/describe_times.hpp"

namespace ensign {
namespace {

bool is_trouble(const BuildResult& build) {
  return build.state == BuildResult::State::fail || build.state == BuildResult::State::error;
}

Cell verdict_cell(const BuildResult& build) {
  constexpr std::array tones{Tone::muted, Tone::good, Tone::warning, Tone::bad};
  constexpr std::array words{"skipped", "pass", "ERROR", "FAIL"};
  const auto state = static_cast<std::size_t>(build.state);
  return {words.at(state), tones.at(state)};
}

Section build_table(const std::vector<BuildResult>& builds) {
  Table table{{"build", "verdict", "finding", "why", "moved most (sigma)"}};
  for (const auto& build : builds) {
    const auto& judgement = build.judgement;
    table.rows.push_back({build.name, verdict_cell(build), judgement ? finding_name(judgement->finding) : "",
                          build.why, judgement ? largest_shifts(*judgement, 2) : ""});
  }
  return {"Builds", {table}};
}

/// What a reader of the table alone should still know.
Bullets caveats(const Verification& verification) {
  Bullets bullets{verification.notes};
  const auto add = [&](const std::string& note) {
    if (std::find(bullets.items.begin(), bullets.items.end(), note) == bullets.items.end())
      bullets.items.push_back(note);
  };
  for (const auto& build : verification.builds) {
    for (const auto& note : build.notes) add(build.name + ": " + note);
    if (!build.judgement || is_trouble(build)) continue;
    for (const auto& note : build.judgement->notes) add(note);
    if (build.judgement->finding != Finding::within_yardstick) continue;
    std::vector<std::string> names;
    for (const auto& excess : build.judgement->weighing.value().exceeding) names.push_back(excess.feature);
    if (!names.empty()) add(fmt::format("{} exceeds the yardstick in {}.", build.name, listed(names)));
  }
  return bullets;
}

Table change_table(const std::vector<ProvenanceChange>& changes) {
  Table table{{"differs from the reference in", "reference", "this build"}};
  for (const auto& change : changes) {
    if (change.name != "made") table.rows.push_back({change.name, change.reference, change.candidate});
  }
  return table;
}

/// The terminal gets these only for a build in trouble.
void add_build_sections(std::vector<Section>& sections, const BuildResult& build,
                        const Reference& reference) {
  const Depth depth = is_trouble(build) ? Depth::brief : Depth::full;
  Section opening{
      fmt::format("{}: {}", build.name, state_name(build.state)), {Paragraph{build.reason}}, depth};
  if (const auto& run = build.failed_run) {
    opening.blocks.emplace_back(
        Verbatim{"$ " + run->command + (run->log_tail.empty() ? "" : "\n" + run->log_tail)});
  }
  sections.push_back(opening);
  // The yardstick is drawn beside each build that is weighed by it.
  if (build.judgement && build.role != BuildResult::Role::yardstick) {
    for (auto section : describe_judgement(*build.judgement)) {
      if (depth == Depth::full || build.judgement->passed()) section.depth = Depth::full;
      if (!section.title.empty()) section.title = build.name + ": " + lowercase(section.title);
      sections.push_back(section);
    }
  }
  if (!is_trouble(build) || !reference.recipe || build.provenance.empty()) return;
  if (const auto table = change_table(provenance_changes(reference.provenance, build.provenance));
      !table.rows.empty()) {
    sections.push_back({"", {table}});
  }
}

void add_score_sections(std::vector<Section>& sections, const Verification& verification) {
  if (!verification.accepted.scores) return;
  std::vector<NamedScores> scored{{"reference", &*verification.accepted.scores}};
  for (const auto& build : verification.builds) {
    if (build.scores) scored.push_back({build.name, &*build.scores});
  }
  if (scored.size() == 1) return;
  for (const auto& section : describe_builds(scored)) sections.push_back(section);
  for (const auto& build : verification.builds) {
    if (!build.scorecard || build.scorecard->identical) continue;
    for (const auto& section : describe_scorecard(*build.scorecard, build.name + " against the reference")) {
      sections.push_back(section);
    }
  }
}

void add_time_section(std::vector<Section>& sections, const Verification& verification) {
  std::vector<RunTimes> times;
  for (const auto& build : verification.builds) {
    if (build.times) times.push_back(*build.times);
  }
  if (!times.empty()) sections.push_back(describe_run_times(times, verification.reference_times));
}

Section reference_section(const Reference& reference) {
  Facts facts{{{"File", reference.name}, {"Members", std::to_string(reference.members.runs.size())}}};
  if (reference.recipe) facts.items.emplace_back("Amplitude", format_plain(reference.recipe->amplitude));
  facts.items.emplace_back("Output time", describe(reference.members.layout.times));
  facts.items.insert(facts.items.end(), reference.provenance.begin(), reference.provenance.end());
  return {"The reference", {facts, Bullets{reference.history}}, Depth::full};
}

/// Each build's provenance, as far as it is not the reference's.
Section provenance_section(const Verification& verification) {
  Table table{{"build", "differs from the reference in", "value"}};
  for (const auto& build : verification.builds) {
    if (build.provenance.empty()) continue;
    for (const auto& change :
         provenance_changes(verification.accepted.reference.provenance, build.provenance)) {
      if (!change.candidate.empty()) table.rows.push_back({build.name, change.name, change.candidate});
    }
  }
  if (table.rows.empty()) return {"", {Paragraph{"Every build ran as the reference did."}}, Depth::full};
  return {"What the builds ran with", {table}, Depth::full};
}

}  // namespace

std::vector<Section> describe_verification(const Verification& verification) {
  std::vector<Section> sections{build_table(verification.builds)};
  if (const auto bullets = caveats(verification); !bullets.items.empty()) sections.push_back({"", {bullets}});
  add_score_sections(sections, verification);
  add_time_section(sections, verification);
  for (const bool trouble : {true, false}) {
    for (const auto& build : verification.builds) {
      if (build.state == BuildResult::State::skipped || is_trouble(build) != trouble) continue;
      add_build_sections(sections, build, verification.accepted.reference);
    }
  }
  sections.push_back(reference_section(verification.accepted.reference));
  sections.push_back(provenance_section(verification));
  return sections;
}

}  // namespace ensign
