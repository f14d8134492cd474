// The keys of a config that decide a verdict.
#include "gate/project.hpp"

TEST_CASE("time and exclude narrow the gate, and the verdict says how far") {
  const Project project;
  project.configure(Project::build("late", "shift=30 shift_from=6") +
                    Project::build("windy", "wind_shift=30") + Project::build("warm", "shift=30") +
                    "[test]\ntime = 0\nexclude = ['U', 'pv_*']\n");
  const auto answer = project.ensign("verify");
  CHECK(answer.build("late")["verdict"] == "pass");
  CHECK(answer.build("windy")["verdict"] == "pass");
  CHECK(answer.build("warm")["verdict"] == "fail");
  CHECK(
      answer.build("warm")["coverage"] ==
      nlohmann::json::parse(
          R"({"variables": 5, "times": 1, "not_in_reference": [], "excluded": ["U"], "unmatched_excludes": ["pv_*"]})"));
  CHECK_THAT(project.shell("ensign verify --build cpu").out, Says("pv_*") && Says("5 variables"));
}

TEST_CASE("a config that names no features follows a rich reference") {
  const Project project;
  const std::string local = Project::build("local", "local=0.1");
  project.configure(local + "[test]\nfeatures = 'rich'\n");
  REQUIRE(project.ensign("reference").status == 0);
  project.configure(local);
  CHECK(project.ensign("verify --build local").status == 1);
  CHECK(project.ensign("reference --members 13").json["members_run"] == 1);
  project.configure(local + "[test]\nfeatures = 'means'\n");
  CHECK(project.ensign("verify --build local").status == 0);
}

TEST_CASE("strict holds each variable to the yardstick") {
  const Project project;
  const std::string tables = Project::build("windy", "wind_shift=20") +
                             Project::build("accepted", "shift=200") + "[test]\nyardstick = 'accepted'\n";
  project.configure(tables);
  CHECK(project.ensign("verify --build windy").build("windy")["finding"] == "within-yardstick");
  project.configure(tables + "strict = true\n");
  CHECK(project.ensign("verify --build windy").status == 1);
}

TEST_CASE("the classic rule gates builds, against our reference and against a PyCECT summary") {
  const Project project;
  project.configure(Project::build("bug", "shift=300 wind_shift=200") +
                    Project::build("shifted", "levels=2 first_latitude=-82") +
                    "[test]\nrule = 'classic'\nshortcut = false\nexclude = ['mass', 'vort']\npcs = 4\n");
  const bool is_pycect = GENERATE(false, true);
  if (is_pycect) {
    project.write_runs("member", 100, 30);
    REQUIRE(
        project.ensign("summarize member*.nc --exclude mass,vort --format pycect -o reference.nc").status ==
        0);
  }
  const auto answer = project.ensign("verify");
  CHECK(answer.build("cpu")["verdict"] == "pass");
  CHECK(answer.build("bug")["checks_fired"] == nlohmann::json{"components"});
  if (!is_pycect) CHECK(answer.build("shifted")["verdict"] == "error");
}

TEST_CASE("a PyCECT summary of another grid is refused by verify as by test") {
  const Project project;
  project.configure();
  REQUIRE(project
              .shell("for seed in $(seq 12); do ensign-swm --truncation 10 --seed $seed --amplitude 1e-4 "
                     "--out m$seed.nc; done")
              .status == 0);
  REQUIRE(project.ensign("summarize m*.nc --format pycect -o reference.nc").status == 0);
  project.write("ensign.toml",
                "[builds.m]\ncommand = ['ensign-swm', '--truncation', '15', '--amplitude', '1e-4', '--seed', "
                "'{seed}']\noutput = 'out.nc'\n");
  const auto answer = project.ensign("verify --frozen");
  CHECK(answer.status == 2);
  CHECK_THAT(answer.message(), Says("another grid"));
}

TEST_CASE("time gates judge the model's timer, however it writes the number") {
  const Project project;
  const std::string timer = "timer = 'took ([0-9.]+)'\n";
  project.write("ensign.toml", "[reference]\nbuild = 'cpu'\nmembers = 12\namplitude = 0.1\n" +
                                   Project::build("cpu", "", timer) +
                                   Project::build("timed", "timed=1", timer + "deadline_s = 100\n") +
                                   Project::build("paced", "timed=1", timer + "max_slowdown = 2\n"));
  const auto verdicts = [&](const std::string& time) {
    project.commit("case $3 in timed=1) echo took " + time + " ;; *) echo took 10.0 ;; esac");
    const auto answer = project.ensign("verify");
    return fmt::format("{} {}", answer.build("timed")["verdict"].get<std::string>(),
                       answer.build("paced")["verdict"].get<std::string>());
  };
  CHECK(verdicts("12.5") == "pass pass");
  CHECK(verdicts("50") == "pass fail");
  CHECK(verdicts("1.25E+04") == "fail fail");
  CHECK(verdicts("1,250.5") == "error error");
}

TEST_CASE("a wrapper that cannot start the model is an error, for a canary too") {
  const Project project;
  project.configure(Project::build("canary", "shift=30", "expect = 'fail'"));
  REQUIRE(project.ensign("reference").status == 0);
  project.commit(GENERATE("exec no-such-model", "exec /etc/passwd"));
  const auto answer = project.ensign("verify");
  CHECK(answer.status == 2);
  for (const char* name : {"cpu", "canary"}) CHECK(answer.build(name)["verdict"] == "error");
}

TEST_CASE(
    "[scoring] is held to the truth before anything runs, and a build can be judged by its scores alone") {
  const Project project;
  REQUIRE(
      project
          .shell("ensign-swm --truncation 15 --start 2025-12-01 --hours 288 --output-every 24 --out truth.nc")
          .status == 0);
  const auto verify_with = [&](const std::string& scoring, const std::string& last_start = "2025-12-12") {
    const auto forecast = [](const char* diffusion) {
      return fmt::format(
          "forecast_command = ['ensign-swm', '--truncation', '10', '--hours', '24', '--start', '{{start}}', "
          "'--diffusion', '{}']\n",
          diffusion);
    };
    const std::string by_scores = "judge = 'scores'\nforecast_output = 'out.nc'\n";
    project.write(
        "ensign.toml",
        "[reference]\nbuild = 'cpu'\nmembers = 12\namplitude = 0.1\n" +
            Project::build("cpu", "", forecast("1")) + "[builds.same]\n" + by_scores + forecast("1.0001") +
            "[builds.blurred]\n" + by_scores + forecast("300") +
            "[scoring]\ntruth = 'truth.nc'\nlead_hours = [24]\nstarts = { from = 2025-12-01, to = " +
            last_start + " }\n" + scoring);
    return project.ensign("verify");
  };
  CHECK_THAT(verify_with("variables = ['hh']").message(), Says("variable hh"));
  CHECK_THAT(verify_with("map = { h = 'depth' }").message(), Says("no depth"));
  CHECK_THAT(verify_with("", "2026-02-01").message(), Says("only 12 of 63 starts"));
  CHECK_THAT(verify_with("regions = ['dot=1:1.1:1:1.1']").message(), Says("dot is empty"));
  CHECK_THAT(verify_with("headline = ['acc']").message(), Says("ACC needs a climatology"));
  CHECK_THAT(verify_with("margins = { 'rmse:h::48' = 0.02 }").message(), Says("fits none"));
  CHECK(project.shell("find . -name out.nc | grep .").status == 1);

  const auto answer = verify_with("variables = ['h']\nmargins = { 'rmse:h::24' = 0.002 }");
  INFO(answer.json["summary"]);
  CHECK(answer.build("same")["verdict"] == "pass");
  CHECK(answer.build("blurred")["verdict"] == "fail");
  CHECK_THAT(answer.json["notes"].dump(), Says("same is judged by its scores alone"));
}

TEST_CASE("the scorecard gates a build's forecasts") {
  const Project project;
  const auto build = [](const std::string& name, const std::string& diffusion) {
    return Project::build(name, "",
                          fmt::format("forecast_command = ['ensign-swm', '--truncation', '10', '--hours', "
                                      "'24', '--start', '{{start}}', '--diffusion', '{}']",
                                      diffusion));
  };
  project.write("ensign.toml", "[reference]\nbuild = 'cpu'\nmembers = 12\namplitude = 0.1\n" +
                                   build("cpu", "1") + build("blurred", "30") + R"(
[scoring]
truth_command = ['ensign-swm', '--truncation', '15', '--hours', '24', '--start', '{start}']
truth_output = 'out.nc'
variables = ['h']
starts = { from = 2025-12-01, to = 2025-12-23, every_hours = 48 }
lead_hours = [24]
)");
  const auto answer = project.ensign("verify");
  INFO(answer.json["summary"]);
  CHECK(answer.build("cpu")["scorecard"]["finding"] == "identical");
  CHECK(answer.build("blurred")["finding"] == "identical");
  CHECK(answer.build("blurred")["scorecard"]["finding"] == "inconsistent");
  CHECK(answer.status == 1);
  CHECK(project.shell("find ensign-work -path '*/.records/*' | grep .").status == 1);
}
