#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "ensign/verify.hpp"
#include "features/conform.hpp"
#include "report/content.hpp"
#include "report/numbers.hpp"
#include "workflow/consistency/diagnosis.hpp"
#include "workflow/consistency/judge.hpp"
#include "workflow/gate/accepted.hpp"

namespace ensign {
namespace {

struct Rung {
  double amplitude = 0;
  std::optional<Judgement> judgement;  // absent where no reference could be made
  std::string problem;

  [[nodiscard]] bool is_consistent() const { return judgement && judgement->passed(); }
};

Judgement judge_at(Workbench& bench, const Judge& judge, const BuildConfig& build, const std::string& batch) {
  const auto& reference = judge.reference();
  Candidate candidate{.precision = parse_precision(build.precision)};
  const RunRequest request{batch, candidate_seeds(bench.config(), reference, "test"),
                           reference.recipe.value().amplitude};
  for (const auto& run : bench.run(build.run, request)) {
    candidate.runs.push_back(conform(run.features, reference.members.layout, reference.name));
  }
  return judge.judge(candidate);
}

/// An amplitude that has no effect, or blows the model up, is an answer about that rung alone.
template <class Step>
std::string problem_in(const Step& step) {
  try {
    step();
    return "";
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
}

class Ladder {
 public:
  Ladder(Workbench& bench, const BuildConfig& build) : bench_(bench), build_(build) {}

  void climb_to(double amplitude) {
    auto& rung = rungs.emplace_back(Rung{amplitude});
    const auto& config = bench_.config();
    const auto label = format_plain(amplitude);
    rung.problem = problem_in([&] {
      auto reference = run_ensemble(bench_, "ladder-" + label, config.reference.members, amplitude).reference;
      reference.name = "the ensemble at " + label;
      const Judge judge(std::move(reference), config.test.rule);
      rung.judgement = judge_at(bench_, judge, build_, "ladder-test-" + label);
      if (!rung.is_consistent() || chosen) return;
      chosen = rung;
      try_known_changes(judge, "ladder-test-" + label);
    });
  }

  std::vector<Rung> rungs;
  std::optional<Rung> chosen;
  std::vector<std::pair<std::string, Rung>> known_changes;  // at the chosen amplitude

 private:
  void try_known_changes(const Judge& judge, const std::string& batch) {
    for (const auto& build : bench_.config().builds) {
      const bool is_known_change = build.canary || build.run.name == bench_.config().test.yardstick;
      if (!is_known_change || &build == &build_ || !unmet_requirement(build.run).empty()) continue;
      auto& rung = known_changes.emplace_back(build.run.name, Rung{}).second;
      rung.problem = problem_in([&] { rung.judgement = judge_at(bench_, judge, build, batch); });
    }
  }

  Workbench& bench_;
  const BuildConfig& build_;
};

std::vector<Cell> rung_row(const std::string& label, const Rung& rung) {
  if (!rung.judgement)
    return {label, {"error", Tone::warning}, rung.problem.substr(0, rung.problem.find('\n')), ""};
  return {label, finding_name(rung.judgement->finding), short_reason(*rung.judgement),
          largest_shifts(*rung.judgement, 2)};
}

Json rung_json(Json json, const Rung& rung) {
  const auto& judgement = rung.judgement;
  json["finding"] = judgement ? Json(finding_name(judgement->finding)) : Json();
  json["p_value"] = judgement && judgement->p_value ? Json(*judgement->p_value) : Json();
  json["reason"] = judgement ? full_reason(*judgement) : rung.problem;
  return json;
}

void describe_chosen(const Ladder& ladder, Report::Content& content) {
  const auto& chosen = ladder.chosen.value();
  const auto& judgement = chosen.judgement.value();
  const double sigmas = judgement.detectable_shift.value_or(0);
  Table shifts{{"feature", "detectable shift", "units", "of its mean"}};
  Json detectable = Json::array();
  for (const auto& shift : judgement.shifts) {
    const double size = shift.bound.value_or(sigmas * shift.sigma);
    detectable.push_back({{"name", shift.feature}, {"shift", size}, {"units", shift.units}});
    if (shift.bound || shifts.rows.size() == 12) continue;
    shifts.rows.push_back({shift.feature, format_number(size, 2), shift.units,
                           format_number(size / std::abs(shift.reference_mean), 2)});
  }
  Section section{"What the test still detects at " + format_plain(chosen.amplitude), {shifts}};
  Table changes{{"known change", "finding", "why", "moved most (sigma)"}};
  content.json["known_changes"] = Json::array();
  for (const auto& [name, rung] : ladder.known_changes) {
    changes.rows.push_back(rung_row(name, rung));
    content.json["known_changes"].push_back(rung_json({{"name", name}}, rung));
  }
  if (!changes.rows.empty()) section.blocks.emplace_back(changes);
  content.sections.push_back(section);
  content.json["amplitude"] = chosen.amplitude;
  content.json["detectable_shift_sigma"] = sigmas;
  content.json["detectable_shifts"] = detectable;
}

Report describe_ladder(const Ladder& ladder, const std::string& build) {
  Report::Content content{
      .command = "calibrate", .title = "Amplitude ladder", .judges = false, .verdict = Verdict::pass};
  Table table{{"amplitude", "finding", "why", "moved most (sigma)"}};
  content.json = {{"build", build}, {"amplitude", nullptr}, {"ladder", Json::array()}};
  for (const auto& rung : ladder.rungs) {
    table.rows.push_back(rung_row(format_plain(rung.amplitude), rung));
    content.json["ladder"].push_back(rung_json({{"amplitude", rung.amplitude}}, rung));
  }
  content.sections.push_back({build + " by amplitude", {table}});
  if (!ladder.chosen) {
    content.summary = fmt::format(
        "{} is consistent at none of these amplitudes. Try larger ones, or judge it by a yardstick.", build);
    return Report(std::move(content));
  }
  describe_chosen(ladder, content);
  content.summary = fmt::format("The smallest of these amplitudes at which {} is consistent is {}.", build,
                                format_plain(ladder.chosen->amplitude));
  const auto relapses = [&](const Rung& rung) {
    return rung.amplitude > ladder.chosen->amplitude && !rung.is_consistent();
  };
  if (std::any_of(ladder.rungs.begin(), ladder.rungs.end(), relapses)) {
    content.summary += " It is not at every larger one, so that pass may be luck: try more runs.";
  }
  return Report(std::move(content));
}

}  // namespace

Report calibrate_amplitude(const LadderOptions& options) {
  const std::set<double> amplitudes(options.amplitudes.begin(), options.amplitudes.end());
  if (amplitudes.empty() || !(*amplitudes.begin() > 0) || options.build.empty()) {
    reject("calibrate", "a ladder needs a build and amplitudes above 0",
           "Give them as --build NAME --amplitudes 1e-8,1e-6,1e-4");
  }
  Workbench bench(read_config(options.config));
  const auto& build = bench.config().build(options.build);
  if (bench.uses_tolerance())
    reject(options.config.string(), "the tolerance rule has no ladder", "Use the exact rule");
  if (const auto unmet = unmet_requirement(build.run); !unmet.empty()) {
    reject(options.build, "it cannot run here: " + unmet, "Calibrate on a node that can run it");
  }
  Ladder ladder(bench, build);
  for (const double amplitude : amplitudes) ladder.climb_to(amplitude);
  if (std::none_of(ladder.rungs.begin(), ladder.rungs.end(),
                   [](const Rung& rung) { return rung.judgement.has_value(); })) {
    throw Error(ladder.rungs.back().problem);
  }
  return describe_ladder(ladder, options.build);
}

}  // namespace ensign
