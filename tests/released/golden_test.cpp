// Holds every command to what an earlier release answered, and to the files that it stored. A field may be
// added to the JSON, and sentences may change. To record a release, set ENSIGN_RECORD to its program.
#include <cstdlib>

#include "gate/project.hpp"
#include "system/files.hpp"

namespace {

const std::string released = PROJECT_DIRECTORY "/tests/released/";
const std::string scoring = " --truth truth.nc --climatology stored/climatology.nc --variables h";

/// Each writes a file of a stored format, when a release is recorded.
const std::vector<std::string> writers{
    "summarize member*.nc --features means -o stored/means.nc",
    "summarize member*.nc --features rich --time all --unperturbed plain1.nc -o stored/rich.nc",
    "summarize member*.nc --exclude mass,vort --format pycect -o stored/pycect.nc",
    "reference",
    "climatology truth.nc --variables h --hours 0 --window 9 -o stored/climatology.nc",
    "score --forecast control*.nc --regions global,nh --save-sums stored/sums.nc" + scoring,
    "compare -r member*.nc -c warm*.nc --variables T --time last --maps stored/maps.nc",
    "probe --device cpu --threads 1 --save stored/baseline.json"};

const std::vector<std::pair<std::string, std::string>> golden_commands{
    {"init", "init fresh --template generic"},
    {"reference", "reference"},
    {"verify", "verify --frozen"},
    {"ladder", "calibrate ensign.toml --amplitudes 1e-9,1e-2 --build float"},
    {"perturb", "perturb plain1.nc -o perturbed.nc --seed 3 --amplitude 1e-6 --vars T"},
    {"summarize", "summarize member*.nc --features means -o again.nc"},
    {"test-sound", "test -r stored/means.nc sound*.nc"},
    {"test-warm", "test -r stored/means.nc warm[123].nc"},
    {"test-rich", "test -r stored/rich.nc warm[123].nc --variables T"},
    {"test-tolerance", "test -r stored/rich.nc warm1.nc --rule tolerance --variables T"},
    // That release's defaults, which were not PyCECT's.
    {"test-classic", "test -r stored/pycect.nc warm[1234].nc --rule classic --subsets all --pcs 4 --sigma 2"},
    {"test-error", "test -r stored/means.nc truth.nc"},
    {"calibrate", "calibrate stored/means.nc --draws 20"},
    {"compare", "compare -r member*.nc -c warm*.nc --variables T,U --time last"},
    {"inspect-maps", "inspect stored/maps.nc"},
    {"climatology", "climatology truth.nc --variables h --hours 0 --window 9 -o climatology.nc"},
    {"score", "score --forecast control*.nc" + scoring},
    {"score-sums", "score --sums stored/sums.nc"},
    {"scorecard", "scorecard --control stored/sums.nc --candidate blurred*.nc --regions global,nh" + scoring},
    {"project", "project timings.csv --nodes 32 --deadline 500"},
    {"probe", "probe --device cpu --threads 1 --baseline baseline.json --max-slowdown 1000"}};

void make_inputs(const Project& project) {
  project.write_runs("member", 100, 24);
  project.write_runs("sound", 1, 3);
  project.write_runs("warm", 10, 12, "shift=30");
  project.write_runs("plain", 1, 1, "amplitude=0");
  project.configure(Project::build("float", "floats=1") +
                        Project::build("bug", "shift=30", "expect = 'fail'") +
                        "[test]\nfeatures = 'means'\nshortcut = false\n",
                    "amplitude = 0.1\nfile = 'stored/reference.nc'");
  project.write("timings.csv", "nodes,seconds\n2,2030\n4,1010\n8,525\n16,268\n");
  REQUIRE(
      project
          .shell(
              "set -e; swm='ensign-swm --truncation 10'; $swm --start 2025-12-01 --hours 144 --output-every "
              "24 --out truth.nc\n"
              "for day in 1 2 3 4; do set -- $swm --start 2025-12-0$day --hours 24 --output-every 24\n"
              "\"$@\" --out control$day.nc --diffusion 2; \"$@\" --out blurred$day.nc --diffusion 30; done")
          .status == 0);
}

/// Sentences, and what follows the machine or the clock. Only their presence counts.
bool may_vary(const std::string& pointer) {
  for (const char* key : {"version", "summary", "message", "reason", "notes", "hints", "advice", "history",
                          "file", "config", "problem", "run_times", "measurements", "typical"}) {
    if ((pointer + "/").find(fmt::format("/{}/", key)) != std::string::npos) return true;
  }
  return false;
}

void check_golden(const nlohmann::json& expected, const nlohmann::json& found, const std::string& pointer) {
  INFO(pointer);
  if (may_vary(pointer)) return;
  if (expected.is_object()) {
    for (const auto& item : expected.items()) {
      INFO(item.key());
      REQUIRE(found.contains(item.key()));
      check_golden(item.value(), found[item.key()], pointer + "/" + item.key());
    }
  } else if (expected.is_array()) {
    REQUIRE(found.size() == expected.size());
    for (std::size_t at = 0; at < expected.size(); ++at)
      check_golden(expected[at], found[at], fmt::format("{}/{}", pointer, at));
  } else if (expected.is_number_float() && found.is_number()) {
    CHECK(found.get<double>() == Approx(expected.get<double>()).epsilon(1e-6).margin(1e-11));
  } else {
    CHECK(found == expected);
  }
}

/// Empties what may vary, so that a golden file says nothing of the machine that made it.
void blank(nlohmann::json& json, const std::string& key = "") {
  if (key.starts_with("provenance")) json = nlohmann::json::object();
  if (may_vary("/" + key) || key == "provenance_changes") json = nullptr;
  if (!json.is_structured()) return;
  for (auto item = json.begin(); item != json.end(); ++item) blank(*item, json.is_object() ? item.key() : "");
}

}  // namespace

TEST_CASE("every command answers as the release did, from the files that it stored") {
  const Project project;
  make_inputs(project);
  const char* recorder = std::getenv("ENSIGN_RECORD");
  const auto run = [&](const std::string& arguments) {
    const auto ran =
        project.shell(fmt::format("{} {} --json -", recorder != nullptr ? recorder : "ensign", arguments));
    nlohmann::json answer{{"status", ran.status}, {"json", nlohmann::json::parse(ran.out)}};
    UNSCOPED_INFO(ran.err);
    return answer;
  };
  if (recorder != nullptr) {
    for (const std::string& writer : writers) REQUIRE(run(writer)["status"] != 2);
    project.shell("cp -r stored '" + released + "'");
  }
  project.shell("cp -r '" + released + "stored' .");
  // A baseline serves one model of CPU, so the stored one is given this machine's name.
  auto baseline = nlohmann::json::parse(project.read("stored/baseline.json"));
  const auto hardware = run("probe --device cpu --threads 1")["json"]["measurements"][0]["hardware"];
  for (auto& measurement : baseline["measurements"]) measurement["hardware"] = hardware;
  project.write("baseline.json", baseline.dump());

  for (const auto& [name, arguments] : golden_commands) {
    INFO(arguments);
    nlohmann::json answer = run(arguments);
    blank(answer);
    const std::string path = fmt::format("{}golden/{}.json", released, name);
    if (recorder != nullptr) ensign::write_file(path, answer.dump() + "\n");
    check_golden(nlohmann::json::parse(ensign::read_text(path)), answer, "");
  }
}
