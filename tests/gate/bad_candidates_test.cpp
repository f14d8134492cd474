#include <algorithm>

// One table of candidates, through each of the four ways to a verdict. They share their checks, so they must
// agree.
#include "core/text.hpp"
#include "ensign/consistency.hpp"
#include "gate/project.hpp"
#include "toy/toy_run.hpp"

namespace {

struct BadCandidate {
  const char* settings;  // of the toy model, whose reference is tested at the second of its three times
  int status;
  const char* message;
};

constexpr BadCandidate bad_candidates[] = {
    {"unused=0", 0, "7 variables at 1 output time"},
    {"floats=1", 0, "7 variables at 1 output time"},
    {"shift=60", 1, "T"},
    {"terrain=1000.001", 1, "rounding"},
    {"poison=nan", 1, "NaN"},
    {"poison=inf", 1, "Inf"},
    {"poison=nan poison_until=3", 1, "NaN"},
    {"poison=-inf poison_until=3", 1, "Inf"},
    {"poison=nan shift_from=9", 1, "NaN"},
    {"poison=nan hours=12 shift_from=12", 1, "NaN"},
    {"masked=1", 1, "NaN or missing"},
    {"without=V", 2, "lacks V"},
    {"hours=3", 2, "output"},
    {"first_latitude=-82", 2, "another grid"},
    {"levels=3", 2, "other levels"},
    {"celsius=1", 2, "'degC'"},
    {"seed=7", 2, "seed|perturbation"},
};

const std::string sound_model = "hours=9 terrain=1000 ";

void check_answer(const BadCandidate& candidate, int status, const std::string& message) {
  INFO(candidate.settings << ": " << message);
  CHECK(status == candidate.status);
  const auto words = ensign::split(candidate.message, '|');
  CHECK(std::ranges::any_of(
      words, [&](const std::string& word) { return message.find(word) != std::string::npos; }));
}

}  // namespace

TEST_CASE("bad candidates get their verdicts from test and compare") {
  const Project project;
  project.write_runs("member", 100, 24, sound_model);
  REQUIRE(project.ensign("summarize member*.nc --time 1 -o reference.nc").status == 0);
  for (const BadCandidate& candidate : bad_candidates) {
    project.write_runs("run", 1, 12, sound_model + candidate.settings);
    for (const char* command :
         {"test -r reference.nc run[123].nc", "compare -r member*.nc -c run*.nc --time 1"}) {
      INFO(command);
      const Answer answer = project.ensign(command);
      check_answer(candidate, answer.status, answer.json["summary"]);
    }
  }
}

TEST_CASE("bad candidates get their verdicts from verify, with and without twins") {
  const Project project;
  const std::string shortcut = GENERATE("true", "false");
  project.configure("[test]\ntime = 1\nshortcut = " + shortcut + "\n");
  project.commit("change='" + sound_model + "'");
  REQUIRE(project.ensign("reference").status == 0);
  for (const BadCandidate& candidate : bad_candidates) {
    project.commit("change='" + sound_model + candidate.settings + "'");
    const Answer answer = project.ensign("verify --frozen");
    check_answer(candidate, answer.status, answer.json["summary"]);
  }
}

TEST_CASE("bad candidates get their verdicts from the library") {
  const auto record = [](int first_seed, int count, const std::string& settings) {
    std::vector<ensign::RecordedRun> runs;
    for (int seed = first_seed; seed < first_seed + count; ++seed) {
      runs.push_back(
          ToyRun::from(
              ensign::split(fmt::format("seed={} amplitude=0.1 {}{}", seed, sound_model, settings), ' '))
              .record());
    }
    return runs;
  };
  const ensign::ReferenceEnsemble reference(record(100, 24, "unused=0"), {.times = {"1"}});
  for (const BadCandidate& candidate : bad_candidates) {
    try {
      const ensign::TestResult result = reference.test(record(1, 3, candidate.settings));
      check_answer(candidate, static_cast<int>(result.verdict), result.summary);
    } catch (const ensign::Error& error) {
      check_answer(candidate, 2, error.what());
    }
  }
}
