#include "ensign/test.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "features/conform.hpp"
#include "workflow/consistency/describe.hpp"
#include "workflow/consistency/diagnosis.hpp"
#include "workflow/consistency/gather.hpp"
#include "workflow/consistency/judge.hpp"
#include "workflow/consistency/selection.hpp"
#include "workflow/consistency/tolerance.hpp"

namespace ensign {
namespace {

/// Reads runs into the layout of a reference.
class RunReader {
 public:
  RunReader(const Reference& reference, const Layout& layout, const FeatureSetup& setup)
      : reference_(reference),
        layout_(layout),
        open_{.grid_file = setup.grid_file},
        selection_(selection_for(setup)) {
    selection_.set = layout.set;
    if (setup.times.empty()) selection_.preferred_times = layout.times;
    selection_.checksums = !reference.members.runs.front().checksums.empty();
  }

  std::vector<Run> read(const std::vector<std::string>& arguments) {
    std::vector<Run> runs;
    reduce_runs(run_paths(arguments), open_, selection_, [&](const Reduction& reduction) {
      require_grid_size(reduction);
      runs.push_back(conform(reduction, layout_, reference_.name));
      note_gaps(reduction.layout);
    });
    return runs;
  }

  [[nodiscard]] std::vector<std::string> notes() const { return {notes_.begin(), notes_.end()}; }

 private:
  void require_grid_size(const Reduction& reduction) const {
    const auto& sizes = reference_.grid_sizes;
    const auto& fields = reduction.layout.fields;
    const auto is_known = [&](const Field& field) {
      return std::count(sizes.begin(), sizes.end(), field.grid.cells) > 0;
    };
    if (sizes.empty() || !reduction.layout.from_fields || std::any_of(fields.begin(), fields.end(), is_known))
      return;
    reject(reduction.run.name,
           fmt::format("it is on another grid than {}, which has {} cells", reference_.name, sizes.front()),
           "Run on the grid of the summary");
  }

  void note_gaps(const Layout& layout) {
    auto extra = extra_variables(layout, layout_);
    std::erase_if(extra, [&](const std::string& name) { return !selection_.filter.keeps(name); });
    if (!extra.empty())
      notes_.insert(fmt::format("Not in the reference, and so not tested: {}.", listed(extra)));
    if (layout.from_fields && !layout_.from_fields) {
      notes_.insert(fmt::format("The reference does not say its output time. The runs were read at {}.",
                                describe(layout.times)));
      notes_.insert(layout.notes.begin(), layout.notes.end());
    }
  }

  const Reference& reference_;
  const Layout& layout_;
  OpenOptions open_;
  Selection selection_;
  std::set<std::string> notes_;
};

Judgement with_notes(Judgement judgement, const std::vector<std::string>& notes) {
  judgement.notes.insert(judgement.notes.end(), notes.begin(), notes.end());
  return judgement;
}

Judgement test_by_tolerance(const Reference& reference, const TestOptions& options) {
  if (!options.yardstick.empty() || !options.subsets.empty()) {
    reject("the tolerance rule", "it judges each run alone, with no yardstick or subsets",
           "Use the exact rule for those");
  }
  RunReader reader(reference, tolerance_of(reference).layout, options.features);
  const auto judgement = judge_by_tolerance(reference, reader.read(options.runs));
  return with_notes(judgement, reader.notes());
}

Judgement test_by_statistics(const Reference& reference, const TestOptions& options) {
  Candidate candidate{.precision = parse_precision(options.precision),
                      .subsets = parse_subsets(options.subsets, options.subset_size)};
  const Judge judge(reference, options.rule);
  RunReader reader(reference, reference.members.layout, options.features);
  candidate.runs = reader.read(options.runs);
  auto notes = reader.notes();
  if (!options.yardstick.empty()) {
    candidate.yardstick = reader.read(options.yardstick);
    (void)judge.require_detected({.runs = candidate.yardstick}, listed(options.yardstick, 3));
  }
  if (options.rule.rule == "exact" && (options.rule.pcs || options.rule.sigma)) {
    notes.emplace_back("--pcs and --sigma belong to --rule classic, and had no effect.");
  }
  return with_notes(judge.judge(candidate), notes);
}

}  // namespace

Report test(const TestOptions& options) {
  check_rule_setup(options.rule);
  if (options.runs.empty()) reject("test", "there is no run to test", "Name the runs' output files");
  if (options.rule.strict && options.yardstick.empty()) {
    reject("--strict", "there is no yardstick to be strict about", "Give one with --yardstick");
  }
  auto reference = narrowed(read_reference(options.reference), options.features);
  auto reading = options;
  if (options.rule.rule != "tolerance" && reference.members.layout.times.size() > 1 &&
      !options.features.times.empty()) {
    reference.members =
        narrowed_to_times(reference.members, std::exchange(reading.features.times, {}), reference.name);
  }
  const auto judgement = options.rule.rule == "tolerance" ? test_by_tolerance(reference, options)
                                                          : test_by_statistics(reference, reading);

  Report::Content content{.command = "test",
                          .title = "Consistency test",
                          .verdict = judgement.passed() ? Verdict::pass : Verdict::fail,
                          .summary = full_reason(judgement),
                          .sections = describe_judgement(judgement),
                          .inputs = {reference.name},
                          .json = judgement_json(judgement)};
  for (const auto& arguments : {options.runs, options.yardstick}) {
    for (const auto& path : run_paths(arguments)) content.inputs.push_back(path);
  }
  return Report(std::move(content));
}

}  // namespace ensign
