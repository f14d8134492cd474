#include "workflow/gate/workbench.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "compute/parallel.hpp"
#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "features/packing.hpp"
#include "report/numbers.hpp"
#include "scoring/rule.hpp"
#include "workflow/consistency/selection.hpp"
#include "workflow/scoring/campaign.hpp"

namespace ensign {
namespace {

std::string failure_message(const Outcome& outcome) {
  auto message = outcome.problem;
  if (!outcome.command.empty()) message += "\nIts command:\n" + outcome.command;
  if (!outcome.log_tail.empty()) message += "\nThe end of its log:\n" + outcome.log_tail;
  return message;
}

std::string run_name(const Build& build, const std::string& batch, const Member& member) {
  return fmt::format("{} {} run {}", build.name, batch, member.number);
}

std::string reduction_key(const std::vector<Selection>& selections, const std::filesystem::path& grid_file) {
  auto key =
      fmt::format("version {}, grid {}", packing_version, grid_file.empty() ? 0 : checksum_path(grid_file));
  for (const auto& selection : selections) {
    key += fmt::format("; {} of {} at {}", feature_set_name(selection.set), selection.filter.key(),
                       join(selection.times, ","));
  }
  return key;
}

/// Members that crowd a node are slower than a candidate's few runs, which would flatter the candidate.
Config with_equal_crowding(Config config) {
  const auto has_gate = [](const BuildConfig& build) { return build.max_slowdown.has_value(); };
  if (std::none_of(config.builds.begin(), config.builds.end(), has_gate)) return config;
  for (auto& build : config.builds) {
    auto& run = build.run;
    const bool shares_cores = !run.on_slurm && !run.requires_cuda && run.prefix.empty();
    if (run.name != config.reference.build || !shares_cores) continue;
    const auto cores = static_cast<std::size_t>(thread_count());
    run.jobs = std::min(run.jobs.value_or(config.run.jobs.value_or(cores)), config.test.runs);
  }
  return config;
}

/// Spares the node-hours of a batch that is bound to be of no use.
class BatchWatch {
 public:
  explicit BatchWatch(RunRequest::Purpose purpose) : purpose_(purpose) {}

  void see(const std::string& name, const Reduction& reduction) {
    const auto fault = find_fault(reduction);
    if (fault && purpose_ == RunRequest::Purpose::member) {
      reject(name, fault->variable + " " + fault->problem,
             "A reference needs sound members: run it again, or exclude a variable that is meant to be so");
    }
    if (fault || purpose_ == RunRequest::Purpose::unperturbed) return;
    const auto [earlier, is_new] = names_.emplace(checksum(reduction.run.checksums), name);
    if (is_new) return;
    reject(name, fmt::format("the perturbation had no effect: it is identical to {}", earlier->second),
           "Check that the model uses its {seed}, and that the amplitude is above the rounding of its state "
           "and output");
  }

 private:
  std::optional<Fault> find_fault(const Reduction& reduction) {
    if (!reduction.run.faults.empty()) return reduction.run.faults.front();
    for (const auto& field : reduction.layout.fields) {
      const std::size_t earlier = missing_.emplace(field.name, field.missing).first->second;
      if (field.missing > earlier || field.missing == field.values) {
        return Fault{field.name, "has " + counted(field.missing, "NaN or missing value")};
      }
    }
    return std::nullopt;
  }

  RunRequest::Purpose purpose_;
  std::map<std::uint64_t, std::string> names_;  // by checksum
  std::map<std::string, std::size_t> missing_;  // by variable, in the first run
};

}  // namespace

RunFailure::RunFailure(Outcome failed) : Error(failure_message(failed)), outcome(std::move(failed)) {}

bool RunFailure::is_models_fault() const {
  return outcome.state == Outcome::State::crashed || outcome.state == Outcome::State::timed_out;
}

Workbench::Workbench(Config config)
    : config_(with_equal_crowding(std::move(config))),
      runner_(config_.run),
      selections_{selection_for(config_.test.features)} {
  selections_[0].checksums = true;
  if (config_.scoring) check_rule(config_.scoring->rule);
  if (uses_tolerance()) selections_.push_back(tolerance_selection_for(config_.test.features));
}

std::vector<Outcome> Workbench::finish(const Build& build, const Batch& batch) {
  auto outcomes = runner_.run(build, batch);
  for (const auto& outcome : outcomes) {
    if (outcome.state != Outcome::State::finished && outcome.state != Outcome::State::not_started)
      throw RunFailure(outcome);
  }
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    ensure(outcomes[index].state == Outcome::State::finished, "only a failure ends a batch");
    for (const auto& failure : outcomes[index].earlier_failures) {
      const auto note =
          fmt::format("{} needed a retry: {}", run_name(build, batch.name, batch.members[index]), failure);
      if (std::find(retries_.begin(), retries_.end(), note) == retries_.end()) retries_.push_back(note);
    }
  }
  return outcomes;
}

std::vector<FinishedRun> Workbench::run(const Build& build, const RunRequest& request) {
  const auto& grid_file = config_.test.features.grid_file;
  Batch batch{.name = request.batch, .reduction = reduction_key(selections_, grid_file)};
  for (const auto seed : request.seeds) {
    const std::size_t number = request.first_number + batch.members.size();
    batch.members.push_back({.name = fmt::format("{:03}", number),
                             .number = number,
                             .seed = seed,
                             .amplitude = request.amplitude});
  }
  batch.reduce = [&](const Member& /*member*/, const std::vector<std::string>& files) {
    const auto outputs = runs_of(open_dataset(files, {.grid_file = grid_file}));
    if (outputs.size() > 1) {
      reject(outputs[0].dataset->name, "it holds several members",
             "Let each launch of the model write one run");
    }
    std::vector<Reduction> reductions;
    reductions.reserve(selections_.size());
    for (const auto& selection : selections_) reductions.push_back(reduce(outputs[0], selection));
    return pack_reductions(reductions);
  };
  BatchWatch watch(request.purpose);
  batch.inspect = [&](const Member& member, const Outcome& outcome) {
    if (outcome.state != Outcome::State::finished) return;
    watch.see(run_name(build, request.batch, member), unpack_reductions(outcome.reduced).front());
  };

  std::vector<FinishedRun> runs;
  for (auto& outcome : finish(build, batch)) {
    auto reductions = unpack_reductions(std::exchange(outcome.reduced, {}));
    for (auto& reduction : reductions)
      reduction.run.name = run_name(build, request.batch, batch.members[runs.size()]);
    auto& run = runs.emplace_back(
        FinishedRun{.features = std::move(reductions.front()), .outcome = std::move(outcome)});
    if (uses_tolerance()) run.tolerance = std::move(reductions.back());
  }
  return runs;
}

bool Workbench::can_score(const Build& build) const {
  return config_.scoring && !build.forecast_command.empty();
}

Batch Workbench::forecasts() const {
  const auto& scoring = config_.scoring.value();
  Batch batch{.name = "forecasts"};
  for (const auto& start : scoring.starts) {
    auto name = format_time(start);
    std::erase(name, ':');
    batch.members.push_back({.name = name, .number = batch.members.size(), .start = start});
  }
  if (const auto& leads = scoring.setup.lead_hours; !leads.empty()) {
    std::vector<std::string> hours(leads.size());
    std::transform(leads.begin(), leads.end(), hours.begin(), format_plain);
    batch.placeholders["leads"] = join(hours, ",");
    batch.placeholders["lead_hours"] = format_plain(*std::max_element(leads.begin(), leads.end()));
  }
  if (!scoring.setup.truth.empty()) batch.placeholders["truth"] = scoring.setup.truth.front();
  return batch;
}

const ScoringSetup& Workbench::scoring_setup() {
  if (scoring_setup_) return *scoring_setup_;
  const auto& scoring = config_.scoring.value();
  auto setup = scoring.setup;
  try {
    for (const auto& outcome :
         scoring.truth_build ? finish(*scoring.truth_build, forecasts()) : std::vector<Outcome>{}) {
      setup.truth.insert(setup.truth.end(), outcome.outputs.begin(), outcome.outputs.end());
    }
  } catch (const RunFailure& failure) {
    throw Error(failure.what());  // no build is to blame for the truth
  }
  return scoring_setup_.emplace(std::move(setup));
}

Scores Workbench::score(const Build& build) {
  const auto& setup = scoring_setup();
  const auto& starts = config_.scoring.value().starts;
  std::vector<StartedForecast> started;
  for (const auto& outcome : finish(build, forecasts()))
    started.push_back({starts[started.size()], outcome.outputs});
  return score_campaign(started, setup);
}

}  // namespace ensign
