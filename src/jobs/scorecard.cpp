#include "ensign/scorecard.hpp"

#include <span>

#include "core/error.hpp"
#include "jobs/score_sources.hpp"
#include "jobs/shared_jobs.hpp"
#include "pages/scores.hpp"
#include "scoring/campaign.hpp"
#include "scoring/rule.hpp"

namespace ensign {
namespace {

enum : std::size_t { control_set, candidate_set };

Check::State state_of(Verdict verdict) {
  return verdict == Verdict::pass   ? Check::State::passed
         : verdict == Verdict::fail ? Check::State::failed
                                    : Check::State::error;
}

std::vector<Check> checks_of(const Scorecard& card, Verdict verdict) {
  std::vector<Check> checks{{"scorecard", "sign-off", state_of(verdict), card.reason}};
  for (const CardCell& cell : card.cells) {
    if (!cell.headline) continue;
    const Verdict own = cell.standing == Standing::within   ? Verdict::pass
                        : cell.standing == Standing::beyond ? Verdict::fail
                                                            : Verdict::error;
    checks.push_back({cell.period,
                      fmt::format("{} of {}, {:g} h, {}", metric_label(cell.metric), cell.field,
                                  in_hours(cell.key.lead), cell.key.region),
                      state_of(own), standing_name(cell.standing) + ": " + change_with_interval(cell)});
  }
  return checks;
}

void report_card(const Scores& control, const Scores& candidate, const SignOffRule& rule,
                 Report::Content& content) {
  const Scorecard card = judge_scorecard(control, candidate, rule);
  const bool passed = card.outcome == Scorecard::Outcome::pass;
  const bool failed = card.outcome == Scorecard::Outcome::fail;
  content.verdict = passed ? Verdict::pass : failed ? Verdict::fail : Verdict::error;
  content.summary = fmt::format("{}: {}.",
                                passed   ? "The candidate forecasts as well as the control"
                                : failed ? "The candidate forecasts worse than the control"
                                         : "The scorecard is inconclusive",
                                card.reason);
  content.checks = checks_of(card, content.verdict);
  content.sections = describe_scorecard(card, "Scorecard");
  std::vector<Section> scores = describe_builds({{"control", &control}, {"candidate", &candidate}});
  // The card's own table stands in for the first section's.
  for (Section& section : std::span(scores).subspan(1)) {
    if (section.depth == Depth::full) section.depth = Depth::appendix;
    content.sections.push_back(std::move(section));
  }

  content.json = scorecard_json(card);
  content.json["convention"] = convention_name(control.convention);
  content.json["truth"] = control.truth;
  content.json["control"] = scores_json(control);
  content.json["candidate"] = scores_json(candidate);
  content.csv = scorecard_csv(card);
}

}  // namespace

Report scorecard(const ScorecardOptions& options, const Comm& comm) {
  check_rule(options.rule);
  const std::vector sets{options.control, options.candidate};
  Report::Content content{
      .command = "scorecard", .title = "Seasonal sign-off", .inputs = scoring_inputs(sets, options.setup)};
  try {
    const std::vector<Scores> scores = obtain_scores(sets, options.setup, comm);
    report_card(scores[control_set], scores[candidate_set], options.rule, content);
  } catch (const ForecastFault& fault) {
    if (fault.set != candidate_set || !fault.blew_up) throw;
    content.verdict = Verdict::fail;
    content.summary = std::string("The candidate blew up. ") + fault.what();
    content.json =
        scorecard_json({.outcome = Scorecard::Outcome::fail, .reason = fault.what(), .rule = options.rule});
    content.csv = scorecard_csv({});
  }
  return Report(std::move(content));
}

}  // namespace ensign
