#include "ensign/test.hpp"

#include <utility>

#include "consistency/judge.hpp"
#include "consistency/narrowing.hpp"
#include "consistency/reasons.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/open.hpp"
#include "jobs/gather.hpp"
#include "pages/judgement.hpp"
#include "store/pycect.hpp"
#include "store/reference_file.hpp"

namespace ensign {

Report test(const TestOptions& options) {
  const Rule& rule = rule_of(options.rule);
  if (options.runs.empty()) reject("test", "there is no run to test", "Name the runs' output files");
  if (options.rule.strict && options.yardstick.empty()) {
    reject("--strict", "there is no yardstick to be strict about", "Give one with --yardstick");
  }
  JudgingOptions judging{.subsets = parse_subsets(options.subsets, options.subset_size)};
  FeatureSetup setup = with_exclude_lists(options.features);
  auto reference = narrowed(read_reference(options.reference), setup);
  if (!rule.is_unperturbed() && reference.members.layout.times.size() > 1 && !setup.times.empty()) {
    reference.members = narrowed_to_times(reference.members, std::exchange(setup.times, {}), reference.name);
  }
  const Judge judge(std::move(reference), options.rule);

  std::vector<std::string> inputs{judge.reference().name};
  const auto admit = [&](const std::vector<std::string>& arguments, const std::string& precision) {
    Candidate candidate(parse_precision(precision));
    const auto paths = run_paths(arguments);
    inputs.insert(inputs.end(), paths.begin(), paths.end());
    reduce_runs(Comm(), paths, {.grid_file = setup.grid_file}, judge.reference().selection(setup.times),
                [&](const Reduction& run) { judge.reference().admit(run, candidate); });
    return candidate;
  };
  const Candidate candidate = admit(options.runs, options.precision);
  const Candidate yardstick = admit(options.yardstick, "");
  if (!options.yardstick.empty()) {
    (void)judge.require_detected(yardstick, listed(options.yardstick, 3));
    judging.yardstick = &yardstick;
  }
  const Judgement judgement = judge.judge(candidate, judging);
  return Report({.command = "test",
                 .title = "Consistency test",
                 .verdict = judgement.passed() ? Verdict::pass : Verdict::fail,
                 .summary = full_reason(judgement) + " " + coverage_text(judgement.coverage),
                 .sections = describe_judgement(judgement),
                 .inputs = inputs,
                 .json = judgement_json(judgement)});
}

}  // namespace ensign
