#include <cstdlib>
#include <set>

#include "core/text.hpp"
#include "rig.hpp"
#include "run/gpus.hpp"
#include "run/paths.hpp"
#include "support/catch.hpp"

using namespace ensign;
using State = Outcome::State;

TEST_CASE("a member runs in its own directory, with its inputs, settings and log") {
  const Rig rig;
  rig.write("namelist.in", "seed = {seed}\namp = {amplitude} ${KEEP}\n");
  rig.write("tables/a.tbl", "A");
  rig.write("tables/b.tbl", "B");
  rig.write("data/c", "C");
  rig.configure_script("echo hello; cat namelist a.tbl b.tbl in/c > out; echo $MINE >> out; echo X > in/c",
                       "templates = [{ from = 'namelist.in', to = 'namelist' }]\nlink = ['tables/*.tbl']\n"
                       "copy = [{ from = 'data', to = 'in' }]\nenv = { MINE = '{build} {member}' }");
  const auto outcomes = rig.run(3);
  CHECK(outcomes[2].reduced == "seed = 102\namp = 0.0001 ${KEEP}\nABCm 2\n");
  CHECK(outcomes[2].outputs == std::vector{rig / "ensign-work/m/test/member-2/out"});
  CHECK(rig.read("ensign-work/m/test/member-2/ensign.log") == "hello\n");
  CHECK(rig.read("data/c") == "C");
}

TEST_CASE("a forecast gets its start, the batch's placeholders and its own output") {
  const Rig rig;
  rig.configure(
      "command = ['false', '{seed}']\nforecast_output = 'f{start:%d}'\n"
      "forecast_command = ['sh', '-c', 'echo {start} {leads} > f{start:%d}']");
  Batch batch = Rig::batch(1);
  batch.members[0].start = DateTime{2025, 12, 3};
  batch.placeholders["leads"] = "24,72";
  CHECK(rig.run(batch)[0].reduced == "2025-12-03T00:00:00Z 24,72\n");
}

TEST_CASE("members run side by side, each on a device of its own") {
  const Rig rig;
  // Each waits for the other, so that running them in turn would reach the time limit.
  rig.configure_script(
      "touch $HERE/at$1; until [ -e $HERE/at0 ] && [ -e $HERE/at1 ]; do sleep 0.01; done\n"
      "printf $DEVICE > out",
      "jobs = 2\ntimeout_s = 60\nenv = { DEVICE = '{gpu}' }");
  SKIP_UNLESS(visible_gpus().names.size() != 1, "one GPU takes one member at a time");
  const auto outcomes = rig.run(2);
  CHECK(outcomes[0].reduced + outcomes[1].reduced == "01");
}

TEST_CASE("a narrowed CUDA_VISIBLE_DEVICES names devices as the outer one does") {
  SKIP_UNLESS(visible_gpus().names.empty(), "made-up devices need a host without any");
  const Rig rig;
  rig.configure_script("printf $CUDA_VISIBLE_DEVICES > out",
                       "jobs = 8\nenv = { CUDA_VISIBLE_DEVICES = '{gpu}' }");
  setenv("CUDA_VISIBLE_DEVICES", "5,GPU-7", 1);
  std::set<std::string> used;
  for (const Outcome& outcome : rig.run(5)) used.insert(outcome.reduced);
  unsetenv("CUDA_VISIBLE_DEVICES");
  CHECK(used == std::set<std::string>{"5", "GPU-7"});
  CHECK_THAT(unmet_requirement({.requires_cuda = true}), Says("needs a CUDA GPU"));
  CHECK(unmet_requirement({.requires_cuda = true, .on_slurm = true}).empty());
}

TEST_CASE("GPUs are found through the driver's library") {
  const Rig rig;
  rig.write("driver.c", R"(int cuInit(unsigned flags) { return flags; }
                           int cuDeviceGetCount(int* count) { *count = 3; return 0; })");
  SKIP_UNLESS(rig.shell("cc -shared -fPIC driver.c -o libcuda.so.1").status == 0, "no C compiler");
  rig.configure_script("echo $DEVICE >> $HERE/devices; exit 1",
                       "requires = 'cuda'\njobs = 8\nenv.DEVICE = '{gpu}'");
  CHECK(rig.shell("LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH ensign reference").status == 2);
  CHECK(rig.shell("sort devices").out == "0\n1\n2\n");
}

TEST_CASE("a failed member shows its command, status and log, and ends the batch") {
  const Rig rig;
  rig.configure_script("if [ $1 = 1 ]; then seq 100; echo CFL violated >&2; exit 3; fi; echo > out",
                       "jobs = 1");
  const auto outcomes = rig.run(3);
  CHECK(outcomes[0].state == State::finished);
  CHECK(outcomes[1].state == State::crashed);
  CHECK(outcomes[2].state == State::not_started);
  CHECK_THAT(outcomes[1].problem,
             Says("member 1 of build 'm' exited with status 3") && Says("member-1/ensign.log"));
  CHECK_THAT(outcomes[1].command, Says("model.sh 1 101"));
  CHECK(outcomes[1].log_tail.starts_with("82\n"));
  CHECK(outcomes[1].log_tail.ends_with("100\nCFL violated"));
}

TEST_CASE("each way to fail is told apart") {
  const auto [script, state, words] = GENERATE(table<const char*, State, const char*>({
      {"echo > out; kill -SEGV $$", State::crashed, "signal 11"},
      {"echo > other", State::no_output, "holds ensign.log and other"},
      {"echo garbage > out", State::unreadable, "it is garbage"},
      {"LC_ALL=C seq 9 > /dev/full", State::lost, "the disk is full"},
  }));
  const Rig rig;
  rig.configure_script(script);
  const Outcome outcome = rig.run(1)[0];
  CHECK(outcome.state == state);
  CHECK_THAT(outcome.problem, Says(words));
  CHECK_FALSE(rig.run(1)[0].reused);
}

TEST_CASE("neither an earlier run's output nor an input is taken for a result") {
  const Rig rig;
  rig.write("out.old", "stale");
  rig.configure_script("echo new > out");
  REQUIRE(rig.run(1)[0].state == State::finished);
  for (const char* inputs : {"", "copy = ['out.old']", "link = ['out.old']", "templates = ['out.old']"}) {
    rig.configure_script("true", inputs);
    CHECK(rig.run(1)[0].state == State::no_output);
  }
  rig.configure_script("printf fresh > out.old", "copy = ['out.old']");
  CHECK(rig.run(1)[0].reduced == "fresh");
}

TEST_CASE("a bad set-up is an error before any member runs") {
  const Rig rig;
  rig.write("plain", "echo");
  rig.write("windows", "#!/bin/sh\r\necho\r\n");
  rig.write("data/x", "");
  rig.shell("chmod +x windows");
  const auto [build, words] = GENERATE(table<const char*, const char*>({
      {"command = ['no-such-model', '{seed}']", "'no-such-model' is not found"},
      {"command = ['./plain', '{seed}']", "chmod +x"},
      {"command = ['./windows', '{seed}']", "CRLF"},
      {"command = ['true', '{seed}']\ncopy = ['absent']", "absent is not found"},
      {"command = ['true', '{seed}']\nlink = ['data']\ncopy = [{ from = 'plain', to = 'data/x' }]",
       "through the link"},
      {"command = ['true', '{seed}']\ncompile = ['sh', '-c', 'echo syntax error; exit 2']", "\nsyntax error"},
  }));
  rig.configure(build);
  CHECK_THROWS_WITH(rig.run(2), Says(words));
}

TEST_CASE("a build is compiled in the config's directory, and runs behind its prefix") {
  const Rig rig;
  rig.write("source", "#!/bin/sh\necho $1 $RANKS > out\n");
  rig.configure(
      "compile = ['install', 'source', 'model-{build}']\ncommand = ['./model-m', '{seed}']\n"
      "prefix = ['env', 'RANKS=4']");
  CHECK(rig.run(1)[0].reduced == "100 4\n");
}

TEST_CASE("a file that is named as if beside the member gets a hint") {
  const Rig rig;
  rig.write("params.txt", "1");
  rig.configure("command = ['cat', 'params.txt', '{seed}']");
  CHECK_THAT(rig.run(1)[0].problem, Says("{config_dir}/params.txt"));
}

TEST_CASE("any name makes a directory of its own") {
  std::set<std::string> names;
  for (const char* name : {"a b", "a_b", "a/b", "..", ".", "", "-rf", "$(x)", "é", "è", "cpu-fp64"}) {
    CHECK(matches("[[:alnum:]_]*", safe_name(name)));
    CHECK(shell_words({safe_name(name)}) == safe_name(name));
    CHECK(safe_name(name).find('/') == std::string::npos);
    CHECK(names.insert(safe_name(name)).second);
  }
  CHECK(safe_name("cpu-fp64") == "cpu-fp64");
  const Rig rig;
  rig.configure_script("echo > out1", "", "[run]\ndirectory = 'w [1] *'");
  CHECK(rig.run(1)[0].state == State::finished);
}

TEST_CASE("retries are opt-in, and reported on reuse too") {
  Rig rig;
  rig.resume = true;
  rig.configure_script("if [ $(wc -l < $HERE/calls) -lt 4 ]; then echo flaky; exit 9; fi; echo > out");
  CHECK(rig.run(1)[0].attempts == 1);
  rig.configure_script("if [ $(wc -l < $HERE/calls) -lt 4 ]; then echo flaky; exit 9; fi; echo > out",
                       "retries = 2");
  for (const bool reused : {false, true}) {
    const Outcome outcome = rig.run(1)[0];
    CHECK(outcome.state == State::finished);
    CHECK(outcome.reused == reused);
    CHECK(outcome.earlier_failures == std::vector<std::string>(2, "exited with status 9"));
  }
  CHECK(rig.read("ensign-work/m/test/member-0.attempt-2.log") == "flaky\n");
}

TEST_CASE("the model's own timer replaces the clock") {
  Rig rig;
  rig.resume = true;
  const char* script =
      "echo 'took 1 s'; printf 'took 1.25D+01 s\\r\\n'; echo 'wall 1:02:03.5' > log.0; echo > out";
  rig.configure_script(script, R"(timer = 'took (\S+) s$')");
  CHECK(rig.run(1)[0].seconds == 12.5);
  rig.configure_script(script, "timer = 'elapsed (.*)'");
  CHECK_THROWS_WITH(rig.run(1), Says("no line gives a time"));
  rig.configure_script(script, R"(timer = 'wall.*?([\d:.]+)')"
                               "\ntimer_log = 'log.*'");
  CHECK(rig.run(1)[0].seconds == 3723.5);
  CHECK(rig.new_calls() == 1);
}

TEST_CASE("provenance has the commit, checksum and allowed settings, and no secret") {
  const Rig rig;
  rig.configure_script(
      "echo > out",
      "flags = '-O3 -mfma'\nenv = { OMP_NUM_THREADS = 3, NCCL_TOKEN = 'hush', CUDA_API_KEY = 'hush',"
      " MY_SETTING = 'hush', UCX_PROXY = 'https://me:hush@example.org' }");
  const std::string commit =
      rig.shell(
             "git init -q && git -c user.name=a -c user.email=a@example.org commit -qm a --allow-empty &&"
             "git rev-parse HEAD")
          .out;
  Provenance first = rig.run(1)[0].provenance;
  CHECK(first["commit"] + '\n' == commit);
  CHECK(first["host"] + '\n' == rig.shell("uname -n").out);
  CHECK(first["compiler flags"] == "-O3 -mfma");
  CHECK(first["OMP_NUM_THREADS"] == "3");
  CHECK(first["executable"] == "model.sh");
  CHECK(rig.shell("grep -r hush ensign-work").status == 1);

  rig.configure_script("echo 2 > out", "flags = '-O3 -mfma'\nenv = { OMP_NUM_THREADS = 4 }");
  const auto changes = provenance_changes(first, rig.run(1)[0].provenance);
  REQUIRE(changes.size() == 2);
  CHECK(changes[0].name + changes[0].reference + changes[0].candidate == "OMP_NUM_THREADS34");
  CHECK(changes[1].name == "executable checksum");
}
