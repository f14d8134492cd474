#include "cells/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "compute/parallel.hpp"
#include "consistency/admission.hpp"
#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

std::string audit_problem(const RunAudit& audit, const std::string& first_run) {
  if (audit.infinite > 0) return fmt::format("has {} of Inf", counted(audit.infinite, "value"));
  if (audit.missing > 0)
    return fmt::format("is NaN or missing in {} where {} is not", counted(audit.missing, "cell"), first_run);
  if (audit.unmasked > 0)
    return fmt::format("has values in {} where {} has a mask or NaN", counted(audit.unmasked, "cell"),
                       first_run);
  return "";
}

}  // namespace

FindingsBuilder::FindingsBuilder(const Comparison& comparison, const CompareOptions& options)
    : comparison_(comparison),
      options_(options),
      checksums_(comparison.runs.size()),
      largest_(comparison.plan),
      far_values_(comparison.plan, comparison.fields.size(), options.alpha, comparison.cell_rounding()),
      distance_test_(comparison.plan.reference, comparison.plan.candidate),
      counts_(comparison.plan),
      audits_(comparison.runs.size()) {
  if (comparison.plan.test != CellTest::kolmogorov_smirnov) return;
  distances_.resize(comparison.plan.reference * comparison.plan.candidate + 1);
  all_distances_ = distances_;
}

std::optional<FieldFinding> FindingsBuilder::add(const CountedTile& tile) {
  counts_.add(tile.counts);
  envelope_.add(tile.envelope);
  deviations_.add(tile.deviations);
  for (std::size_t run = 0; run < audits_.size(); ++run) {
    checksums_[run] = checksum(std::array{tile.audits[run].checksum}, checksums_[run]);
    audits_[run].infinite += tile.audits[run].infinite;
    audits_[run].missing += tile.audits[run].missing;
    audits_[run].unmasked += tile.audits[run].unmasked;
  }
  if (!distances_.empty()) {
    for (const CellResult& cell : tile.cells) {
      if (!std::isnan(cell.statistic)) ++distances_[static_cast<std::size_t>(cell.statistic)];
    }
  }
  const std::size_t field = tile.range.field;
  if (tile.range.first + tile.range.cells < comparison_.variable_of(field).cells()) return std::nullopt;

  audit_field(field);
  if (field == 0 || comparison_.fields[field - 1].variable != comparison_.fields[field].variable)
    search_other_times(field);
  FieldFinding finding{.field = field, .strength = -HUGE_VAL};
  if (counts_.cells == 0) {
    empty_fields_.push_back(comparison_.label(field));
  } else if (envelope_.magnitude == 0) {
    judge_zero_field(field);
  } else if (envelope_.widest == 0) {
    judge_fixed_field(field);
  } else {
    finding = findings_.fields.emplace_back(judge_field(field));
    find_wild_runs(field);
    far_values_.add(field, comparison_.fields[field].variable, deviations_);
  }
  envelope_ = {};
  deviations_ = {};
  counts_ = CellCounts(comparison_.plan);
  std::ranges::fill(audits_, RunAudit{});
  std::ranges::fill(distances_, 0);
  return finding;
}

void FindingsBuilder::find_fault(std::size_t field, std::vector<CellFault>& faults,
                                 const std::function<std::string(std::size_t run)>& problem,
                                 const std::string& label) const {
  CellFault fault{field};
  for (std::size_t run = 0; run < comparison_.plan.candidate; ++run) {
    const std::string words = problem(run);
    if (words.empty() || fault.runs++ > 0) continue;
    fault.problem = fmt::format("{} in {} {}", label.empty() ? comparison_.label(field) : label,
                                comparison_.runs[comparison_.plan.reference + run].name, words);
  }
  if (fault.runs > 0) faults.push_back(fault);
}

void FindingsBuilder::audit_field(std::size_t field) {
  const std::string& first = comparison_.runs.front().name;
  for (std::size_t run = 0; run < audits_.size(); ++run) {
    const std::string problem = audit_problem(audits_[run], first);
    if (problem.empty() || comparison_.is_candidate(run)) continue;
    reject(comparison_.runs[run].name, fmt::format("{} {}", comparison_.label(field), problem),
           "The reference and control must be sound and share one mask: run the member again, or exclude the "
           "variable");
  }
  find_fault(field, findings_.faults, [&](std::size_t run) {
    return audit_problem(audits_[comparison_.plan.reference + run], first);
  });
}

double FindingsBuilder::fixed_bound(std::size_t field, std::size_t run) const {
  const std::vector<const Variable*>& by_run = comparison_.variable_of(field).by_run;
  const auto resolution = [&](std::size_t of) {
    return Resolution{by_run[of]->storage, by_run[of]->quantum};
  };
  return cell_rounding_factor * rounding_bound(envelope_.magnitude, resolution(0),
                                               resolution(comparison_.plan.reference + run),
                                               comparison_.precision);
}

std::string FindingsBuilder::worst_place(std::size_t field, std::size_t run) const {
  return comparison_.place(field, deviations_.absolute[comparison_.plan.reference + run].cell);
}

void FindingsBuilder::judge_fixed_field(std::size_t field) {
  fixed_fields_.push_back(comparison_.label(field));
  find_fault(field, findings_.faults, [&](std::size_t run) {
    const double bound = fixed_bound(field, run);
    const double off = envelope_.runs[run].farthest;
    return off <= bound ? ""
                        : fmt::format(
                              "is off by up to {:.3g}, in {}, where the reference does not vary and rounding "
                              "allows {:.2g}",
                              off, worst_place(field, run), bound);
  });
}

void FindingsBuilder::judge_zero_field(std::size_t field) {
  for (std::size_t run = 0; run < comparison_.plan.candidate; ++run) {
    if (envelope_.runs[run].farthest <= fixed_bound(field, run)) continue;
    zero_fields_.push_back(comparison_.label(field));
    far_values_.add(field, comparison_.fields[field].variable, deviations_);
    return;
  }
  fixed_fields_.push_back(comparison_.label(field));
}

void FindingsBuilder::search_other_times(std::size_t first_field) {
  const std::vector<const Variable*>& by_run = comparison_.variable_of(first_field).by_run;
  const std::vector<RunOutput>& runs = comparison_.runs;
  Field tested{.name = by_run.front()->name};
  std::vector<std::size_t> steps;
  for (const ComparedField& field : std::span(comparison_.fields).subspan(first_field)) {
    if (field.variable != comparison_.fields[first_field].variable || !field.time) break;
    tested.times.push_back(comparison_.times[*field.time]);
    steps.push_back(field.steps.front());
  }
  if (steps.empty() ||
      std::ranges::none_of(by_run, [&](const Variable* own) { return own->times.size() > steps.size(); }))
    return;

  const GridWeights grid(*by_run.front()->grid, false, {});
  std::size_t usual = 0;
  for (const std::size_t step : steps) {
    std::size_t missing = 0;
    for (std::size_t level = 0; level < by_run.front()->levels.count(); ++level) {
      missing +=
          read_level_summary(*by_run.front(), runs.front().slice(*by_run.front(), step, level), grid, {})
              .missing;
    }
    usual = std::max(usual, missing);
  }
  std::vector<Field> fields(runs.size(), tested);
  std::vector<std::optional<Fault>> faults(runs.size());
  parallel_for(runs.size(), [&](std::size_t run) {
    faults[run] = search_untested_times(runs[run], *by_run[run], grid, usual, fields[run]);
  });
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!faults[run]) faults[run] = gap_fault(fields[run], fields.front(), true, runs.front().name);
    if (comparison_.is_candidate(run)) continue;
    if (faults[run]) reject_faulty_member(runs[run].name, *faults[run]);
    if (const auto fault = gap_fault(fields.front(), fields[run], true, runs[run].name))
      reject_faulty_member(runs.front().name, *fault);
  }
  find_fault(
      first_field, findings_.faults,
      [&](std::size_t run) { return faults[comparison_.plan.reference + run].value_or(Fault()).problem; },
      tested.name);
}

void FindingsBuilder::find_wild_runs(std::size_t field) {
  // A few cells may jump in any run, where a threshold in the physics tips.
  constexpr double wild_share = 0.1;
  if (comparison_.plan.test == CellTest::z_score) return;
  find_fault(field, wild_runs_, [&](std::size_t run) {
    const std::uint64_t far_cells = envelope_.runs[run].far_cells;
    return real(far_cells) <= wild_share * real(counts_.cells) ||
                   !far_values_.confirms_wild(deviations_, comparison_.plan.reference + run)
               ? ""
               : fmt::format(
                     "is wild: {} of {} cells lie far outside the reference's range, by up to {:.3g}, and it "
                     "deviates most in {}",
                     far_cells, counts_.cells, envelope_.runs[run].farthest, worst_place(field, run));
  });
}

std::vector<TiedPValues> FindingsBuilder::p_values_of(const std::vector<std::uint64_t>& by_distance) {
  std::vector<TiedPValues> ascending;
  for (std::size_t distance = by_distance.size(); distance-- > 0;) {
    if (by_distance[distance] > 0)
      ascending.push_back({distance_test_.p_value(distance), by_distance[distance]});
  }
  return ascending;
}

FieldFinding FindingsBuilder::judge_field(std::size_t field) {
  FieldFinding finding{field, counts_.cells};
  if (comparison_.plan.test == CellTest::mann_whitney) {
    finding.zeman = judge_zeman(counts_);
    finding.score = largest_.add(counts_);
    finding.rejected = finding.zeman.rejected;
    finding.strength = finding.score.score;
  } else if (comparison_.plan.test == CellTest::kolmogorov_smirnov) {
    const std::vector<TiedPValues> p_values = p_values_of(distances_);
    std::ranges::transform(all_distances_, distances_, all_distances_.begin(), std::plus{});
    finding.discoveries = benjamini_hochberg(p_values, options_.cell_alpha);
    finding.smallest_p = p_values.front().p_value;
    finding.rejected = finding.discoveries.count > 0;
    finding.strength = finding.rejected ? real(finding.discoveries.count) / real(finding.cells)
                                        : -finding.discoveries.smallest_adjusted_p;
  } else {
    for (const std::uint64_t beyond : counts_.candidate)
      finding.within_shares.push_back(real(finding.cells - beyond) / real(finding.cells));
    finding.strength = -std::ranges::min(finding.within_shares);
    finding.rejected = std::ranges::min(finding.within_shares) < options_.pass_share;
  }
  return finding;
}

void FindingsBuilder::judge_all_fields() {
  const Discoveries overall = benjamini_hochberg(p_values_of(all_distances_), options_.alpha);
  for (FieldFinding& finding : findings_.fields) {
    if (comparison_.plan.test == CellTest::mann_whitney) {
      const double p_value = largest_.adjusted_p(finding.score.score);
      finding.adjusted_p = p_value;
      finding.failing = p_value <= options_.alpha;
      findings_.p_value = std::min(findings_.p_value.value_or(1), p_value);
    } else if (comparison_.plan.test == CellTest::kolmogorov_smirnov) {
      // Where all cells together give a discovery, so do those of some field alone.
      finding.failing = overall.count > 0 && finding.discoveries.smallest_adjusted_p <= options_.alpha;
      findings_.p_value = overall.smallest_adjusted_p;
      findings_.failed |= overall.count > 0 && !findings_.identical;
    } else {
      finding.failing = finding.rejected;
    }
    finding.failing &= !findings_.identical;
    findings_.failed |= finding.failing;
  }
}

void FindingsBuilder::judge_sizes() {
  findings_.far_values = far_values_.finish();
  if (findings_.far_values.empty()) return;
  findings_.by_size = !findings_.failed;
  findings_.failed = true;
  for (FieldFinding& finding : findings_.fields) {
    if (finding.failing) continue;
    finding.by_size = std::ranges::binary_search(findings_.far_values, finding.field, {}, &FarValue::field);
    finding.failing = finding.by_size;
  }
}

void FindingsBuilder::find_equal_runs() {
  std::array<std::map<std::uint64_t, std::size_t>, 2> seen;  // the accepted runs, and the candidate's
  for (std::size_t run = 0; run < checksums_.size(); ++run) {
    const auto [earlier, is_new] = seen[comparison_.is_candidate(run) ? 1 : 0].emplace(checksums_[run], run);
    if (is_new) continue;
    reject(
        comparison_.runs[run].name,
        fmt::format("it equals {} in every value compared, so the runs are not independent",
                    comparison_.runs[earlier->second].name),
        "Give each run once and a seed of its own, with an amplitude that shows in the output's precision");
  }
  std::size_t in_reference = 0;
  std::size_t in_control = 0;
  for (const auto& [sum, run] : seen[1]) {
    const auto twin = seen[0].find(sum);
    if (twin != seen[0].end()) ++(twin->second < comparison_.plan.pooled ? in_reference : in_control);
  }
  findings_.identical = in_reference == comparison_.plan.candidate;
  if (in_reference + in_control > 0 && !findings_.identical) {
    findings_.notes.push_back(
        fmt::format("{} of the candidate's runs equal runs of the {}, which blunts the comparison: give it "
                    "seeds of its own.",
                    in_reference + in_control, in_control > 0 ? "control" : "reference"));
  }
}

CellFindings FindingsBuilder::finish() {
  findings_.failed = !findings_.faults.empty();
  if (findings_.fields.empty() && fixed_fields_.empty() && zero_fields_.empty() && !findings_.failed) {
    reject(comparison_.runs.front().name, "no cell is left to test: all are missing or masked",
           "Check the runs, and --mask");
  }
  // Runs that are NaN throughout are equal too, and have failed rather than been given twice.
  if (!findings_.failed) find_equal_runs();
  judge_all_fields();
  // Where the statistics fail too, they say more.
  if (!findings_.failed && !wild_runs_.empty()) {
    findings_.failed = true;
    findings_.faults = wild_runs_;
  }
  judge_sizes();
  std::ranges::stable_sort(findings_.fields, std::greater{}, [](const FieldFinding& finding) {
    return std::pair(finding.failing, finding.strength);
  });
  if (!zero_fields_.empty())
    findings_.notes.push_back(
        fmt::format("Zero in every run of the reference, but not in every run of the candidate: {}.",
                    listed(zero_fields_)));
  if (!fixed_fields_.empty())
    findings_.notes.push_back(fmt::format(
        "The same in every run of the reference, and so held to rounding: {}.", listed(fixed_fields_)));
  if (!empty_fields_.empty())
    findings_.notes.push_back(fmt::format("No cell has a value in every run of {}.", listed(empty_fields_)));
  return std::move(findings_);
}

}  // namespace ensign
