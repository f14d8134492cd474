#include "gate/config/config.hpp"

#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace ensign;
using Words = std::vector<std::string>;

namespace {

constexpr const char* sample_config = R"([reference]
build = "cpu-fp64"
members = 60
amplitude = 1e-4
seed = 1
file = "reference.nc"        # paths are relative to this file

[test]
runs = 3
exclude = ["pv_*"]
yardstick = "diffusion"

[scoring]
truth = "era5.zarr"
climatology = "climatology.nc"
starts = { from = 2025-12-01T00:00:00Z, to = 2026-02-23T00:00:00Z, every_hours = 24 }
lead_hours = [24, 72, 120]
rmse_margin = 0.01
acc_margin = 0.01

[builds.cpu-fp64]
command = ["ensign-swm", "--seed", "{seed}", "--amplitude", "{amplitude}", "--out", "{dir}/out.nc"]
output = "out.nc"
forecast_command = ["ensign-swm", "--start", "{start}", "--hours", "{lead_hours}", "..."]

[builds.gpu-bf16]
command = ["ensign-swm", "--device", "cuda", "--precision", "bf16", "..."]
output = "out.nc"
precision = "bf16"
jobs = 1
requires = "cuda"
optional = true

[builds.a-seeded-bug]
command = ["..."]
output = "out.nc"
expect = "fail"
)";

std::string sample_with(const std::string& old_text, const std::string& new_text) {
  std::string text = sample_config;
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

}  // namespace

TEST_CASE("a config reads alike with a byte-order mark and CRLF, and keeps its builds' order") {
  const Scratch scratch;
  const std::string windows = "\xef\xbb\xbf" + join(split(sample_config, '\n'), "\r\n");
  scratch.write("d/ensign.toml", GENERATE_COPY(std::string(sample_config), windows));
  const Config config = read_config(scratch / "d");
  CHECK(config.reference.amplitude == 1e-4);
  CHECK(config.reference.file == scratch / "d/reference.nc");
  CHECK(config.run.work_directory == scratch / "d/ensign-work");
  CHECK(config.test.features.exclude == Words{"pv_*"});
  const ScoringConfig scoring = config.scoring.value_or(ScoringConfig{});
  CHECK(scoring.setup.truth == Words{scratch / "d/era5.zarr"});
  REQUIRE(scoring.starts.size() == 85);
  CHECK(format_time(scoring.starts.back()) == "2026-02-23T00:00:00Z");
  REQUIRE(config.builds.size() == 3);
  CHECK(config.builds[0].run.forecast_output == "out.nc");
  CHECK((config.builds[1].run.requires_cuda && config.builds[1].optional &&
         config.builds[1].precision == "bf16"));
  CHECK(config.builds[2].canary);
  CHECK_THROWS_WITH(config.build("diffusion"),
                    Says("ensign.toml:11: there is no build 'diffusion' to be the yardstick"));
  CHECK_THROWS_WITH(config.build("gpu-bf61"), Says("Did you mean 'gpu-bf16'"));
}

TEST_CASE("a fault in a config is refused with its line") {
  const Scratch scratch;
  const std::vector<Words> cases{
      {"members", "membres", ":3: 'membres' is not a known key of [reference]. Did you mean 'members'?"},
      {"[test]", "[tests]", ":8: 'tests' is not a known table. Did you mean 'test'?"},
      {"command = [\"...\"]", "comand = [\"...\"]",
       ":35: 'comand' is not a known key of [builds.a-seeded-bug]. Did you"},
      {"every_hours", "every_hour", ":16: 'every_hour' is not"},
      {"= 60", "= \"60\"", ":3: reference.members must be a whole number"},
      {"= 60", "= 1", ":3: reference.members is 1"},
      {"= 60", "= 6 0", ":3: this is not valid TOML"},
      {"1e-4", "0", ":4: reference.amplitude is 0"},
      {"1e-4", "nan", ":4: reference.amplitude must be a number"},
      {"amplitude = 1e-4", "", ":1: reference.amplitude is missing"},
      {"seed = 1", "perturb = ['t']", ":5: reference.perturb names variables, but no file"},
      {"\"reference.nc\"", "'ensign.toml'", ":6: reference.file names an input"},
      {"runs = 3", "alpha = 5", ":9: test.alpha is 5"},
      {"runs = 3", "rule = 'clasic'", "Did you mean 'classic'"},
      {"\"diffusion\"", "'cpu-fp64'", ":11: test.yardstick is the reference build"},
      {"\"diffusion\"", "'a-seeded-bug'", ":11: test.yardstick is a canary"},
      {"\"cpu-fp64\"", "'a-seeded-bug'",
       ":37: builds.a-seeded-bug.expect makes the reference build a canary"},
      {"\"cpu-fp64\"", "'cpu-fp46'", ":2: reference.build cannot be"},
      {"to = 2026", "to = 2024", ":16: scoring.starts.to is before from"},
      {"[24,", "[-24,", ":17: scoring.lead_hours is -24"},
      {"rmse_margin = ", "rmse_margin = -", ":18: scoring.rmse_margin is negative"},
      {"{seed}", "7", ":22: builds.cpu-fp64.command gets no {seed}"},
      {"{seed}", "{sead}", ":22: {sead} is not a placeholder"},
      {"{dir}", "{start}", ":22: only forecasts have a {start}"},
      {"output = \"out.nc\"", "output = '../out.nc'", ":23: builds.cpu-fp64.output lies outside"},
      {"output = \"out.nc\"", "output = '/tmp/out.nc'", ":23: builds.cpu-fp64.output lies outside"},
      {"forecast_command", "#", ":21: builds.cpu-fp64.forecast_command is missing"},
      {"[\"...\"]", "'./model --fast'", ":35: builds.a-seeded-bug.command must be a list"},
      {"jobs = 1", "timer = 'took .*'", ":30: builds.gpu-bf16.timer cannot be used"},
      {"jobs = 1", "max_slowdown = 1\ntimer = '(.*)'", ":30: builds.gpu-bf16.max_slowdown would compare"},
      {"optional = true", "optional = 'yes'", ":32: builds.gpu-bf16.optional must be true or false"}};
  for (const Words& fault : cases) {
    CHECK_THROWS_WITH(read_config(scratch.write("ensign.toml", sample_with(fault[0], fault[1]))),
                      Says(fault[2]));
  }
  CHECK_THROWS_WITH(read_config(scratch.write("ensign.toml", "")), Says("no build"));
  CHECK_THROWS_WITH(read_config(scratch / "absent"), Says("ensign init"));
}

TEST_CASE("[run] sets what each build may override") {
  const Scratch scratch;
  const Config config = read_config(scratch.write("ensign.toml", R"(
reference = { build = "a" }
builds.a = { command = ["m", "{seed}", 4], output = "{dir}/o", env.B = 2 }
builds.b = { command = ["m"], output = "o", launcher = "slurm", slurm.cpus_per_task = 8, prefix = [] }
[run]
env = { A = "1", B = "1" }
prefix = ["srun"]
slurm.account = "wx"
)"));
  using Pairs = std::map<std::string, std::string>;
  const Build& a = config.builds[0].run;
  const Build& b = config.builds[1].run;
  CHECK(a.command == Words{"m", "{seed}", "4"});
  CHECK(a.output == "o");
  CHECK(a.env == Pairs{{"A", "1"}, {"B", "2"}});
  CHECK((a.prefix == Words{"srun"} && !a.on_slurm && b.prefix.empty() && b.on_slurm));
  CHECK(b.slurm.resources == Pairs{{"account", "wx"}, {"cpus-per-task", "8"}});
}

TEST_CASE("starts are dates and ranges in any mixture, and paths start at the config") {
  const Scratch scratch;
  const Config config = read_config(scratch.write("ensign.toml", sample_with("starts = {", R"(
regions = ["nh", "alps=44:48:5:16", "sea=mask.nc:lsm"]
periods = { storm = { from = 2026-01-01, to = 2026-01-20 } }
starts = [2026-03-01, "2026-01-01T12", 2026-01-02T02:00:00+02:00, { from = 2026-01-01, to = 2026-01-01T13:00:00, every_hours = 12 }]
# )")));
  const ScoringConfig scoring = config.scoring.value_or(ScoringConfig{});
  const std::vector<DateTime> starts{{2026, 1, 1}, {2026, 1, 1, 12}, {2026, 1, 2}, {2026, 3, 1}};
  CHECK((scoring.starts == starts));
  CHECK(scoring.setup.regions == Words{"nh", "alps=44:48:5:16", "sea=" + scratch / "mask.nc:lsm"});
  CHECK(scoring.rule.periods == Words{"storm=2026-01-01/2026-01-20"});
}
