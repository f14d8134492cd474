#include <memory>
#include "consistency/judge.hpp"
#include "consistency/reasons.hpp"
#include "core/text.hpp"
#include "ensign/consistency.hpp"
#include "features/recorded_run.hpp"

namespace ensign {

ReferenceEnsemble::ReferenceEnsemble(const std::vector<RecordedRun>& members, const FeatureSetup& setup) {
  Selection selection = selection_for(setup);
  selection.checksums = selection.sketches = true;
  Reference reference;
  reference.name = "the reference";
  reference.filter = selection.filter;
  for (const RecordedRun& member : members) reference.add_member(reduce(member, selection));
  reference.close();
  reference.record("recorded from " + counted(members.size(), "member"));
  reference_ = std::make_shared<const Reference>(std::move(reference));
}

TestResult ReferenceEnsemble::test(const std::vector<RecordedRun>& runs, const RuleSetup& rule,
                                   const std::string& precision) const {
  const Judge judge(*reference_, rule);
  Candidate candidate(parse_precision(precision));
  for (const RecordedRun& run : runs)
    judge.reference().admit(reduce(run, judge.reference().selection()), candidate);
  const Judgement found = judge.judge(candidate);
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
  return result;
}

}  // namespace ensign
