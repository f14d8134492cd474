#include "workflow/gate/accepted.hpp"

#include <algorithm>
#include <utility>

#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "features/conform.hpp"
#include "report/numbers.hpp"
#include "workflow/consistency/baseline.hpp"
#include "workflow/consistency/judge.hpp"
#include "workflow/consistency/selection.hpp"
#include "workflow/consistency/tolerance.hpp"
#include "workflow/gate/seeds.hpp"
#include "workflow/scoring/sums_file.hpp"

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
void add_members(Workbench& bench, Accepted& accepted, const std::string& batch, std::size_t members) {
  auto& reference = accepted.reference;
  auto& recipe = reference.recipe.value();
  const auto& build = reference_build(bench.config()).run;
  if (const auto unmet = unmet_requirement(build); !unmet.empty()) {
    reject(build.name, "the reference build cannot run: " + unmet,
           "Make the reference on a node that can run it");
  }
  const auto seeds = draw_seeds(recipe.seed, "reference", members - recipe.seeds.size(), recipe.seeds);
  const auto runs =
      bench.run(build, {batch, seeds, recipe.amplitude, recipe.seeds.size(), RunRequest::Purpose::member});
  if (recipe.seeds.empty()) {
    reference.provenance = runs.front().outcome.provenance;
    if (bench.uses_tolerance())
      reference.tolerance = tolerance_baseline(bench.run(build, unperturbed_request())[0].tolerance.value());
  }
  for (const auto& run : runs) {
    add_member(reference.members, run.features);
    if (reference.tolerance && run.tolerance) add_tolerance_member(*reference.tolerance, *run.tolerance);
    recipe.seconds.push_back(run.outcome.seconds);
    accepted.members_run += run.outcome.reused ? 0 : 1;
  }
  recipe.seeds.insert(recipe.seeds.end(), seeds.begin(), seeds.end());
  check_members(reference);
}

/// Whatever joins the baseline must come from the model that was accepted.
void require_accepted_model(Workbench& bench, const Reference& stored, const std::string& purpose) {
  const auto& config = bench.config();
  const auto& build = reference_build(config);
  const auto reference = narrowed(stored, config.test.features);
  const auto& [layout, members] = reference.members;
  const auto twin = run_twin(bench, build.run, reference);
  if (twin && same_run(conform(twin->features, layout, reference.name), members.front())) return;

  // Some models never repeat a run exactly. Then the program must be the same, and pass the test.
  const auto seeds = candidate_seeds(config, reference, "test");
  Candidate candidate{.precision = parse_precision(build.precision)};
  bool rebuilt = false;
  for (const auto& run : bench.run(build.run, {"test", seeds, config.reference.amplitude})) {
    candidate.runs.push_back(conform(run.features, layout, reference.name));
    for (const auto& change : provenance_changes(stored.provenance, run.outcome.provenance)) {
      rebuilt = rebuilt || (stored.recipe && change.name.find("checksum") != std::string::npos);
    }
  }
  if (!rebuilt && Judge(reference, {}).judge(candidate).passed()) return;
  reject(reference.name,
         fmt::format("{} has changed since this baseline was accepted, so it cannot {}", build.run.name,
                     purpose),
         accept_remedy);
}

void save(Accepted& accepted, const std::filesystem::path& path) {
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

Accepted make_anew(Workbench& bench, const AcceptedRequest& request) {
  const auto& config = bench.config();
  const auto& path = config.reference.file;
  auto accepted = run_ensemble(bench, "reference", request.members.value_or(config.reference.members),
                               config.reference.amplitude);
  if (const auto& build = reference_build(config).run; bench.can_score(build))
    accepted.scores = bench.score(build);
  auto event = fmt::format("made from {} of {}", counted(accepted.reference.members.runs.size(), "member"),
                           config.reference.build);
  if (std::filesystem::exists(path)) {
    accepted.reference.history = history_of(path);
    event += fmt::format(", in place of the file with checksum {}", format_checksum(checksum_path(path)));
  }
  record(accepted.reference,
         request.replace_because ? fmt::format("{}; accepted: {}", event, *request.replace_because) : event);
  save(accepted, path);
  return accepted;
}

void grow(Workbench& bench, Accepted& accepted, std::size_t members) {
  auto& reference = accepted.reference;
  if (!reference.recipe || (reference.tolerance && !bench.uses_tolerance())) {
    reject(reference.name, "it was not made from this config, so it cannot grow", accept_remedy);
  }
  require_accepted_model(bench, reference, "add members");
  const auto event = fmt::format("grown from {} to {} members", reference.members.runs.size(), members);
  add_members(bench, accepted, "reference", members);
  record(reference, event);
}

}  // namespace

RunRequest unperturbed_request(std::size_t runs) {
  return {.batch = "unperturbed",
          .seeds = std::vector<std::int32_t>(runs, 1),
          .purpose = RunRequest::Purpose::unperturbed};
}

Accepted run_ensemble(Workbench& bench, const std::string& batch, std::size_t members, double amplitude) {
  const auto& config = bench.config();
  if (members < 2) reject("members", fmt::format("an ensemble cannot have {}", members), "Give 30 or more");
  Accepted accepted{{.name = config.reference.file.string(), .recipe = recipe_of(config, amplitude)}};
  add_members(bench, accepted, batch, members);
  return accepted;
}

std::optional<FinishedRun> run_twin(Workbench& bench, const Build& build, const Reference& reference) {
  if (!reference.recipe || reference.members.runs.front().checksums.empty()) return std::nullopt;
  return bench.run(build, {"twin", {reference.recipe->seeds.front()}, reference.recipe->amplitude}).front();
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

Accepted obtain_reference(Workbench& bench, const AcceptedRequest& request) {
  const auto& config = bench.config();
  const auto& path = config.reference.file;
  const bool exists = std::filesystem::exists(path);
  if (!exists && request.frozen) {
    reject(path.string(), "there is no such reference, and --frozen forbids making one",
           "Make it with `ensign reference` from a commit that you trust, and commit it");
  }
  if (!exists || request.replace_because) return make_anew(bench, request);

  Accepted accepted{read_reference(path), read_sums(path)};
  require_same_recipe(accepted.reference, config);
  const auto& build = reference_build(config).run;
  const bool lacks_members = request.members > accepted.reference.members.runs.size();
  const bool lacks_scores = bench.can_score(build) && !accepted.scores;
  if (lacks_scores && (request.frozen || accepted.reference.origin != Reference::Origin::ensign)) {
    reject(path.string(), "it holds no scores for the builds' forecasts to be held to",
           "Add them with `ensign reference`");
  }
  if (lacks_members) grow(bench, accepted, request.members.value());
  if (lacks_scores) {
    require_accepted_model(bench, accepted.reference, "supply the baseline's scores");
    accepted.scores = bench.score(build);
    record(accepted.reference, "scores added");
  }
  if (lacks_members || lacks_scores) save(accepted, path);
  return accepted;
}

}  // namespace ensign
