#include <memory>
#include "consistency/judge.hpp"
#include "consistency/reasons.hpp"
#include "consistency/trust.hpp"
#include "consistency/twin_judge.hpp"
#include "core/text.hpp"
#include "ensign/consistency.hpp"
#include "features/recorded_run.hpp"

namespace ensign {

ReferenceEnsemble::ReferenceEnsemble(const std::vector<RecordedRun>& members, const FeatureSetup& setup) {
  Selection selection = selection_for(setup);
  if (setup.features.empty() && !members.empty()) selection.set = members.front().content().set;
  selection.checksums = selection.sketches = true;
  Reference reference;
  reference.name = "the reference";
  reference.filter = selection.filter;
  for (const RecordedRun& member : members) reference.add_member(reduce(member, selection));
  reference.close();
  reference.record("recorded from " + counted(members.size(), "member"));
  reference_ = std::make_shared<const Reference>(std::move(reference));
}

namespace {

Candidate admitted(const Reference& reference, const std::vector<RecordedRun>& runs,
                   const std::string& precision) {
  Candidate candidate(parse_precision(precision));
  for (const RecordedRun& run : runs) reference.admit(reduce(run, reference.selection()), candidate);
  return candidate;
}

TestResult result_of(const Judgement& found) {
  TestResult result{.verdict = found.passed() ? Verdict::pass : Verdict::fail,
                    .finding = found.finding,
                    .summary = full_reason(found) + " " + coverage_text(found.coverage),
                    .p_value = found.p_value,
                    .detectable_shift_sigma = found.detectable_shift,
                    .variables_covered = found.coverage.variables,
                    .times_covered = found.coverage.times,
                    .notes = found.notes};
  for (const Shift* shift : worst_by_variable(found)) {
    result.variables.push_back(
        {shift->variable, shift->feature, shift->shift, shift->shift_sigma, shift->differs});
  }
  for (const RunProblem& fault : found.faults)
    result.invalid_values.push_back({fault.run, fault.variable, fault.problem});
  if (found.place) result.location = found.place->location;
  return result;
}

}  // namespace

TestResult ReferenceEnsemble::test(const std::vector<RecordedRun>& runs, const RuleSetup& rule,
                                   const std::string& precision) const {
  if (rule.rule == twin_rule) return test_twins(runs, rule, precision);
  const Judge judge(*reference_, rule);
  return result_of(judge.judge(admitted(judge.reference(), runs, precision)));
}

TestResult ReferenceEnsemble::test_twins(const std::vector<RecordedRun>& twins, const RuleSetup& rule,
                                         const std::string& precision) const {
  return result_of(judge_given_twins(*reference_, rule, false,
                                     [&](const Reference& by) { return admitted(by, twins, precision); }));
}

ReferenceEnsemble ReferenceEnsemble::with_trusted(const std::vector<RecordedRun>& twins) const {
  Reference reference = *reference_;
  add_trusted(reference, "the trusted build", admitted(reference, twins, ""));
  return ReferenceEnsemble(std::make_shared<const Reference>(std::move(reference)));
}

}  // namespace ensign
