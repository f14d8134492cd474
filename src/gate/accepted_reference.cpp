#include "gate/accepted_reference.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "consistency/judge.hpp"
#include "consistency/narrowing.hpp"
#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "gate/seeds.hpp"
#include "store/reference_file.hpp"
#include "store/sums_file.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

constexpr const char* accept_remedy =
    "Undo the change, or make a new baseline with `ensign reference --accept \"why\"`";

const BuildConfig& reference_build(const Config& config) {
  return config.build(config.reference.build);
}

EnsembleRecipe recipe_of(const Config& config, double amplitude) {
  auto perturbed = config.run.perturb;
  std::sort(perturbed.begin(), perturbed.end());
  const auto& state = config.run.initial_state;
  return {.build = config.reference.build,
          .precision = reference_build(config).precision,
          .amplitude = amplitude,
          .seed = config.reference.seed,
          .initial_state = state.empty() ? "" : format_checksum(checksum_path(state)),
          .perturbed_variables = join(perturbed, ",")};
}

void require_same_recipe(const Reference& reference, const Config& config) {
  if (!reference.recipe) return;
  const auto& stored = *reference.recipe;
  const auto asked = recipe_of(config, config.reference.amplitude);
  std::string change;
  if (asked.perturbed_variables != stored.perturbed_variables) {
    change = fmt::format("it was made by perturbing '{}', and the config perturbs '{}'",
                         stored.perturbed_variables, asked.perturbed_variables);
  }
  if (asked.initial_state != stored.initial_state) {
    change = fmt::format(
        "it was made from another initial state than {}",
        asked.initial_state.empty() ? "the config, which names none" : config.run.initial_state.string());
  }
  if (asked.amplitude != stored.amplitude) {
    change = fmt::format("it was made with the amplitude {}, and the config has {}",
                         format_plain(stored.amplitude), format_plain(asked.amplitude));
  }
  if (!change.empty()) reject(reference.name, change, accept_remedy);
}

/// Runs the members that the reference lacks of `members`.
void add_members(BuildRunner& runner, AcceptedReference& accepted, const std::string& batch,
                 std::size_t members) {
  auto& reference = accepted.reference;
  auto& recipe = reference.recipe.value();
  const auto& build = reference_build(runner.config()).run;
  if (const auto unmet = unmet_requirement(build); !unmet.empty()) {
    reject(build.name, "the reference build cannot run: " + unmet,
           "Make the reference on a node that can run it");
  }
  const auto seeds = draw_seeds(recipe.seed, "reference", members - recipe.seeds.size(), recipe.seeds);
  const auto runs =
      runner.run(build, {batch, seeds, recipe.amplitude, recipe.seeds.size(), RunRequest::Purpose::member});
  const bool is_new = recipe.seeds.empty();
  if (is_new) reference.provenance = runs.front().outcome.provenance;
  for (const auto& run : runs) {
    reference.add_member(run.features);
    recipe.seconds.push_back(run.outcome.seconds);
    accepted.members_run += run.outcome.reused ? 0 : 1;
  }
  recipe.seeds.insert(recipe.seeds.end(), seeds.begin(), seeds.end());
  try {
    reference.close();
  } catch (const Error&) {
    runner.finish();  // or the same members would be resumed for ever
    throw;
  }
  if (is_new && runner.uses_tolerance()) {
    reference.tolerance = tolerance_baseline(runner.run(build, unperturbed_request())[0].tolerance.value(),
                                             reference.members.layout);
  }
  for (const auto& run : runs) {
    if (reference.tolerance) add_tolerance_member(*reference.tolerance, run.tolerance.value());
  }
}

/// Whether fresh runs show that the reference build is still the model that was accepted.
bool is_accepted_model(BuildRunner& runner, const Reference& stored) {
  const auto& config = runner.config();
  const auto& build = reference_build(config);
  const Judge judge(narrowed(stored, config.test.features), {});
  const Reference& reference = judge.reference();
  const Twins twins = run_twins(runner, build, reference);
  if (!twins.runs.empty()) {
    if (twins.differing.empty()) return true;
    // Only a model that does not repeat its own runs may differ from its members, and is left to the
    // statistics.
    const auto again =
        runner.run(build.run, {"twin-again", {twins.differing.front().seed}, config.reference.amplitude});
    if (again.front().features.run.checksums == twins.differing.front().features.run.checksums) return false;
  }
  const auto runs =
      runner.run(build.run, {"test", candidate_seeds(config, reference, "test"), config.reference.amplitude});
  if (stored.recipe && programs_differ(stored.provenance, runs.front().outcome.provenance)) return false;
  return judge.judge(admit_runs(reference, runs, build)).passed();
}

/// Whatever joins the baseline must come from the model that was accepted.
void require_accepted_model(BuildRunner& runner, const Reference& stored, const std::string& purpose) {
  if (is_accepted_model(runner, stored)) return;
  runner.finish();
  reject(stored.name,
         fmt::format("{} has changed since this baseline was accepted, so it cannot {}",
                     runner.config().reference.build, purpose),
         accept_remedy);
}

void save(AcceptedReference& accepted, const std::filesystem::path& path) {
  AtomicFile file(path);
  write_reference(file.temporary(), accepted.reference);
  if (accepted.scores) append_sums(file.temporary(), *accepted.scores);
  file.commit();
  accepted.written = true;
}

/// A damaged file may be just why it is being replaced.
std::vector<std::string> history_of(const std::filesystem::path& path) {
  try {
    return read_reference(path).history;
  } catch (const Error&) {
    return {};
  }
}

AcceptedReference make_anew(BuildRunner& runner, const ReferenceRequest& request) {
  const auto& config = runner.config();
  const auto& path = config.reference.file;
  auto accepted = run_ensemble(runner, "reference", request.members.value_or(config.reference.members),
                               config.reference.amplitude);
  if (const auto& build = reference_build(config).run; runner.can_score(build))
    accepted.scores = runner.score(build);
  auto event = fmt::format("made from {} of {}", counted(accepted.reference.members.runs.size(), "member"),
                           config.reference.build);
  if (std::filesystem::exists(path)) {
    accepted.reference.history = history_of(path);
    event += fmt::format(", in place of the file with checksum {}", format_checksum(checksum_path(path)));
  }
  accepted.reference.record(
      request.replace_because ? fmt::format("{}; accepted: {}", event, *request.replace_because) : event);
  save(accepted, path);
  return accepted;
}

void grow(BuildRunner& runner, AcceptedReference& accepted, std::size_t members) {
  auto& reference = accepted.reference;
  if (!reference.recipe || (reference.tolerance && !runner.uses_tolerance())) {
    reject(reference.name, "it was not made from this config, so it cannot grow", accept_remedy);
  }
  require_accepted_model(runner, reference, "add members");
  const auto event = fmt::format("grown from {} to {} members", reference.members.runs.size(), members);
  add_members(runner, accepted, "reference", members);
  reference.record(event);
}

}  // namespace

RunRequest unperturbed_request(std::size_t runs) {
  return {.batch = "unperturbed",
          .seeds = std::vector<std::int32_t>(runs, 1),
          .purpose = RunRequest::Purpose::unperturbed};
}

AcceptedReference run_ensemble(BuildRunner& runner, const std::string& batch, std::size_t members,
                               double amplitude) {
  const auto& config = runner.config();
  if (members < 2) reject("members", fmt::format("an ensemble cannot have {}", members), "Give 30 or more");
  AcceptedReference accepted{
      {.name = config.reference.file.string(), .recipe = recipe_of(config, amplitude)}};
  add_members(runner, accepted, batch, members);
  return accepted;
}

Twins run_twins(BuildRunner& runner, const BuildConfig& build, const Reference& reference) {
  const auto& members = reference.members.runs;
  if (!reference.recipe || members.front().checksums.empty()) return {};
  Twins twins;
  const auto run_up_to = [&](std::size_t end) {
    const std::size_t first = twins.runs.size();
    const auto seeds = std::span(reference.recipe->seeds).subspan(first, end - first);
    for (FinishedRun& run :
         runner.run(build.run, {"twin", {seeds.begin(), seeds.end()}, reference.recipe->amplitude, first})) {
      const Run own = admit_runs(reference, {run}, build).runs().front();
      if (!own.faults.empty() || !same_run(own, members[twins.runs.size()])) twins.differing.push_back(run);
      twins.runs.push_back(std::move(run));
    }
  };
  run_up_to(1);
  if (twins.differing.empty()) run_up_to(std::min(runner.config().test.runs, members.size()));
  return twins;
}

std::vector<std::int32_t> candidate_seeds(const Config& config, const Reference& reference,
                                          const std::string& batch) {
  auto taken = reference.recipe ? reference.recipe->seeds : std::vector<std::int32_t>{};
  std::vector<std::int32_t> seeds;
  for (const char* stream : {"test", "confirm", "yardstick"}) {
    seeds = draw_seeds(config.reference.seed, stream, config.test.runs, taken);
    if (stream == batch) break;
    taken.insert(taken.end(), seeds.begin(), seeds.end());
  }
  return seeds;
}

AcceptedReference obtain_reference(BuildRunner& runner, const ReferenceRequest& request) {
  const auto& config = runner.config();
  const auto& path = config.reference.file;
  const bool exists = std::filesystem::exists(path);
  if (!exists && request.frozen) {
    reject(path.string(), "there is no such reference, and --frozen forbids making one",
           "Make it with `ensign reference` from a commit that you trust, and commit it");
  }
  if (!exists || request.replace_because) return make_anew(runner, request);

  AcceptedReference accepted{read_reference(path), read_sums(path)};
  require_same_recipe(accepted.reference, config);
  runner.follow(accepted.reference);
  const auto& build = reference_build(config).run;
  const bool lacks_members = request.members > accepted.reference.members.runs.size();
  const bool lacks_scores = runner.can_score(build) && !accepted.scores;
  if (lacks_scores && (request.frozen || accepted.reference.origin != Reference::Origin::ensign)) {
    reject(path.string(), "it holds no scores for the builds' forecasts to be held to",
           "Add them with `ensign reference`");
  }
  if (lacks_members) grow(runner, accepted, request.members.value());
  if (lacks_scores) {
    require_accepted_model(runner, accepted.reference, "supply the baseline's scores");
    accepted.scores = runner.score(build);
    accepted.reference.record("scores added");
  }
  if (lacks_members || lacks_scores) save(accepted, path);
  return accepted;
}

}  // namespace ensign
