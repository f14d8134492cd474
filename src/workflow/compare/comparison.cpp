#include "workflow/compare/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "compute/parallel.hpp"
#include "consistency/cell_plan.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "features/fingerprint.hpp"
#include "features/variable_filter.hpp"

namespace ensign {
namespace {

constexpr const char* pop_regions = "REGION_MASK";

std::vector<RunOutput> open_ensemble(const std::vector<std::string>& arguments, const CompareOptions& options,
                                     Comparison& comparison) {
  const std::vector<std::string> paths = run_paths(arguments);
  std::vector<std::vector<RunOutput>> by_path(paths.size());
  parallel_for(paths.size(), [&](std::size_t index) {
    by_path[index] = runs_of(open_dataset({paths[index]}, {.grid_file = options.grid_file}));
  });
  comparison.inputs.insert(comparison.inputs.end(), paths.begin(), paths.end());
  std::vector<RunOutput> runs;
  for (const auto& found : by_path) runs.insert(runs.end(), found.begin(), found.end());
  return runs;
}

CellPlan plan_of(const EnsembleSizes& sizes, const CompareOptions& options) {
  if (options.test == "ks") return kolmogorov_smirnov_plan(sizes.reference, sizes.candidate, options.alpha);
  if (options.test == "pop-ect") return z_score_plan(sizes.reference, sizes.candidate, options.z_limit);
  return mann_whitney_plan(sizes, {options.alpha, options.cell_alpha, options.subsamples,
                                   options.subsample_size, options.permutations, options.seed});
}

void open_ensembles(const CompareOptions& options, Comparison& comparison) {
  std::vector<RunOutput> reference = open_ensemble(options.reference, options, comparison);
  const std::vector<RunOutput> candidate = open_ensemble(options.candidate, options, comparison);
  std::vector<RunOutput> control;
  if (options.test != "mann-whitney") {
    if (!options.control.empty())
      comparison.notes.emplace_back("--control belongs to the Mann-Whitney test, and had no effect.");
  } else if (options.control.empty()) {
    std::vector<RunOutput> kept;
    for (std::size_t run = 0; run < reference.size(); ++run)
      (run % 2 == 0 ? kept : control).push_back(reference[run]);
    reference = kept;
  } else {
    control = open_ensemble(options.control, options, comparison);
  }
  comparison.plan =
      plan_of({reference.size(), candidate.size(), control.size(), options.control.empty()}, options);
  comparison.runs = reference;
  comparison.runs.insert(comparison.runs.end(), candidate.begin(), candidate.end());
  comparison.runs.insert(comparison.runs.end(), control.begin(), control.end());
}

/// Matches variables across the runs, and fingerprints each grid once.
class VariableMatcher {
 public:
  explicit VariableMatcher(const std::vector<RunOutput>& runs) : runs_(runs) {}

  ComparedVariable match(const Variable& first) {
    ComparedVariable compared;
    for (const RunOutput& run : runs_) {
      const Variable* variable = run.dataset->find(first.name);
      if (variable == nullptr) {
        reject(run.name,
               fmt::format("it lacks the variable {}, which {} has", first.name, runs_.front().name),
               "Write it in every run, or leave it out with --exclude");
      }
      if (const std::string words = difference(*variable, first); !words.empty()) {
        reject(run.name, fmt::format("{} is not as in {}: {}", first.name, runs_.front().name, words),
               "Write all runs on one grid, on the same levels and in the same units");
      }
      compared.by_run.push_back(variable);
      compared.as_float |= variable->storage == Storage::float32 || variable->storage == Storage::float16;
    }
    return compared;
  }

 private:
  const GridFingerprint& fingerprint_of(const Grid& grid) {
    if (!fingerprints_.contains(&grid)) fingerprints_[&grid] = fingerprint(grid);
    return fingerprints_[&grid];
  }

  /// How the variable differs from the first run's, or nothing.
  std::string difference(const Variable& variable, const Variable& first) {
    if (variable.grid != first.grid) {
      const std::string words = grid_difference(fingerprint_of(*variable.grid), fingerprint_of(*first.grid));
      if (!words.empty()) return "it is on another grid, which " + words;
    }
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-5 * std::abs(b); };
    if (!std::ranges::equal(variable.levels.values, first.levels.values, close)) {
      return fmt::format("it is on other levels ({} against {})", variable.levels.count(),
                         first.levels.count());
    }
    if (variable.units == first.units || variable.units.empty() || first.units.empty()) return "";
    return fmt::format("it is in '{}' and not in '{}'", variable.units, first.units);
  }

  const std::vector<RunOutput>& runs_;
  std::map<const Grid*, GridFingerprint> fingerprints_;
};

void note_storage(Comparison& comparison) {
  std::vector<std::string> rounded;
  std::vector<std::string> packed;
  for (const ComparedVariable& variable : comparison.variables) {
    const auto any_stores = [&](Storage storage) {
      return std::ranges::count(variable.by_run, storage, &Variable::storage) > 0;
    };
    if (variable.as_float && any_stores(Storage::float64)) rounded.push_back(variable.first().name);
    if (any_stores(Storage::packed)) packed.push_back(variable.first().name);
  }
  if (!rounded.empty())
    comparison.notes.push_back(
        fmt::format("Rounded to float in every run, as some store no more: {}.", listed(rounded)));
  if (!packed.empty())
    comparison.notes.push_back(
        fmt::format("Packed, so that packing alone may tell files apart: {}.", listed(packed)));
}

void match_variables(const CompareOptions& options, Comparison& comparison) {
  const VariableFilter filter(options.variables, options.exclude);
  const RunOutput& first = comparison.runs.front();
  std::vector<std::string> names;
  for (const Variable& variable : first.dataset->variables) names.push_back(variable.name);
  filter.require(names, first.name);
  VariableMatcher matcher(comparison.runs);
  for (const Variable& variable : first.dataset->variables) {
    if (filter.keeps(variable.name)) comparison.variables.push_back(matcher.match(variable));
  }
  std::set<std::string> extra;
  for (std::size_t run = 0; run < comparison.runs.size(); ++run) {
    for (const Variable& variable : comparison.runs[run].dataset->variables) {
      if (!filter.keeps(variable.name) || first.dataset->find(variable.name) != nullptr) continue;
      if (!comparison.is_candidate(run)) {
        reject(
            first.name,
            fmt::format("it lacks the variable {}, which {} has", variable.name, comparison.runs[run].name),
            "Write it in every run, or leave it out with --exclude");
      }
      extra.insert(variable.name);
    }
  }
  if (!extra.empty())
    comparison.notes.push_back(
        fmt::format("Not in the reference, and so not tested: {}.", listed({extra.begin(), extra.end()})));
  note_storage(comparison);
}

/// Those of every run of the reference and control, so that a short first run hides no time.
std::vector<OutputTime> chosen_times(const CompareOptions& options, const Comparison& comparison) {
  std::vector<const Variable*> accepted;
  for (const ComparedVariable& variable : comparison.variables) {
    for (std::size_t run = 0; run < comparison.runs.size(); ++run) {
      if (!comparison.is_candidate(run)) accepted.push_back(variable.by_run[run]);
    }
  }
  return choose_times(time_axis(accepted),
                      options.times.empty() ? std::vector<std::string>{"all"} : options.times,
                      comparison.runs.front().name);
}

/// Absent where no run of the reference has the variable at that time.
std::optional<ComparedField> field_at(const Comparison& comparison, std::size_t variable, std::size_t time) {
  const std::vector<const Variable*>& by_run = comparison.variables[variable].by_run;
  ComparedField field{variable, time};
  std::optional<std::size_t> lacking;
  bool expected = false;
  for (std::size_t run = 0; run < by_run.size(); ++run) {
    const auto step = find_time(*by_run[run], comparison.times[time]);
    field.steps.push_back(step.value_or(0));
    expected |= step && !comparison.is_candidate(run);
    if (!step && !lacking) lacking = run;
  }
  if (!expected) return std::nullopt;
  if (!lacking) return field;
  reject(comparison.runs[*lacking].name,
         fmt::format("it lacks {} at {}: it has {}", by_run.front()->name, describe({comparison.times[time]}),
                     describe(time_axis({by_run[*lacking]}))),
         "Check that the run finished, and that all start and write output at the same times");
}

void list_fields(Comparison& comparison) {
  for (std::size_t variable = 0; variable < comparison.variables.size(); ++variable) {
    const std::vector<const Variable*>& by_run = comparison.variables[variable].by_run;
    if (!by_run.front()->has_time) {
      const auto timed =
          std::ranges::find_if(by_run, [](const Variable* other) { return other->times.size() > 1; });
      if (timed != by_run.end()) {
        reject(comparison.runs[timed - by_run.begin()].name,
               fmt::format("{} has a time axis, and in {} it has none", (*timed)->name,
                           comparison.runs.front().name),
               "Write all runs alike");
      }
      comparison.fields.push_back({variable, std::nullopt, std::vector<std::size_t>(by_run.size())});
      continue;
    }
    for (std::size_t time = 0; time < comparison.times.size(); ++time) {
      if (const auto field = field_at(comparison, variable, time)) comparison.fields.push_back(*field);
    }
  }
}

void read_mask(const CompareOptions& options, Comparison& comparison) {
  const RunOutput& first = comparison.runs.front();
  const bool open_ocean = options.mask.empty() && options.test == "pop-ect";
  if (options.mask == "none" || (options.mask.empty() && !open_ocean)) return;
  const Variable* mask = first.dataset->find(open_ocean ? pop_regions : options.mask);
  if (mask == nullptr && open_ocean) {
    comparison.notes.push_back(fmt::format(
        "The reference has no {}, so marginal seas are tested too: --mask can leave them out.", pop_regions));
    return;
  }
  if (mask == nullptr)
    reject(first.name, fmt::format("it has no field {} to mask by", options.mask),
           "See `ensign inspect` for its fields");
  std::vector<double> values(mask->grid->cells);
  mask->read(first.slice(*mask, 0, 0), values);
  // POP numbers its open oceans from 1 to 6.
  for (const double value : values)
    comparison.tested_cells.push_back(value > 0 && (!open_ocean || value <= 6));
  std::vector<std::string> unmasked;
  for (ComparedVariable& variable : comparison.variables) {
    variable.masked = variable.first().grid->cells == values.size();
    if (!variable.masked) unmasked.push_back(variable.first().name);
  }
  comparison.notes.push_back(
      fmt::format("{} keeps {} of {} cells{}.", mask->name,
                  std::count(comparison.tested_cells.begin(), comparison.tested_cells.end(), true),
                  values.size(), unmasked.empty() ? "" : ", and does not fit " + listed(unmasked)));
}

}  // namespace

std::string Comparison::label(std::size_t field) const {
  const std::optional<std::size_t>& time = fields[field].time;
  return variable_of(field).first().name + (time ? " at " + short_label(times[*time]) : "");
}

Comparison plan_comparison(const CompareOptions& options) {
  Comparison comparison;
  open_ensembles(options, comparison);
  match_variables(options, comparison);
  comparison.times = chosen_times(options, comparison);
  list_fields(comparison);
  read_mask(options, comparison);
  return comparison;
}

}  // namespace ensign
