#include <csignal>

#include "rig.hpp"
#include "run/slurm_task.hpp"
#include "slurm_cluster.hpp"
#include "support/catch.hpp"

using namespace ensign;
using State = Outcome::State;

namespace {

constexpr const char* on_slurm = "[run]\nlauncher = 'slurm'\n";
constexpr const char* held_model =
    "while [ -e $HERE/flag ]; do touch $HERE/at$1; sleep 0.1; done; echo $2 > out";

}  // namespace

#define NEEDS_SLURM() \
  SKIP_UNLESS(SlurmCluster::is_possible(), "Slurm and munge are not installed, or this is not root")

TEST_CASE("members run as one job array, and a killed ensign's successor reattaches to it") {
  NEEDS_SLURM();
  const SlurmCluster slurm;
  Rig rig;
  rig.write("flag", "");
  rig.configure_script(held_model,
                       "slurm = { account = 'wx', partition = 'short', nodes = 1, time = 5, throttle = 2 }\n"
                       "env = { OMP_NUM_THREADS = 3 }",
                       on_slurm);
  const pid_t first = rig.run_apart(3);
  CHECK(eventually([&] { return rig.has("at0") && rig.has("at1"); }));
  CHECK(slurm.ask("squeue -h -t pending -o '%a %P %l %K'") == "wx short 5:00 2\n");
  finish(first, SIGKILL);

  const pid_t second = rig.run_apart(3);
  rig.shell("sleep 0.3; rm flag");
  CHECK(finish(second) == 0);
  CHECK(rig.new_calls() == 4);  // one is repeated, in a job of its own
  CHECK(slurm.ask("squeue -h -t all -o %F | sort -u | wc -l") == "2\n");
  rig.resume = true;
  auto outcomes = rig.run(3);
  CHECK(outcomes[2].reduced == "102\n");
  CHECK(outcomes[2].provenance["OMP_NUM_THREADS"] == "3");
  CHECK(outcomes[2].provenance["host"] + '\n' == slurm.ask("uname -n"));
  CHECK(outcomes[2].seconds <
        std::max(outcomes[0].seconds, outcomes[1].seconds));  // it only waited, in the queue
}

TEST_CASE("Ctrl-C cancels the job, and a node failure is told from a crash") {
  NEEDS_SLURM();
  const SlurmCluster slurm;
  const Rig rig;
  rig.write("flag", "");
  rig.configure_script(held_model, "slurm = { throttle = 1 }", on_slurm);
  const pid_t interrupted = rig.run_apart(2);
  CHECK(eventually([&] { return rig.has("at0"); }));
  CHECK(finish(interrupted, SIGINT) == 130);
  CHECK(eventually([&] { return slurm.ask("squeue -h").empty(); }));

  rig.configure_script("echo blew up; exit 3", "slurm = { partition = 'absent' }", on_slurm);
  CHECK_THROWS_WITH(rig.run(1), Says("Slurm did not take the job") && Says("partition"));

  rig.configure_script("echo blew up; exit 3", "prefix = ['srun']", on_slurm);
  const Outcome crash = rig.run(1)[0];
  CHECK(crash.state == State::crashed);
  CHECK_THAT(crash.problem, Says("exited with status 3"));
  CHECK_THAT(crash.log_tail, Says("blew up"));

  rig.configure_script("[ -e $HERE/flag ] && sleep 300; echo > out", "timeout_s = 0.1", on_slurm);
  CHECK(rig.run(1)[0].state == State::timed_out);
  rig.shell("rm flag; sed -i s/0.1/60/ ensign.toml");
  CHECK(rig.run(1)[0].state == State::finished);

  rig.configure_script("echo > out; scontrol update nodename=localhost state=down reason=test; sleep 300", "",
                       on_slurm);
  const Outcome loss = rig.run(1)[0];
  CHECK(loss.state == State::lost);
  CHECK_THAT(loss.problem, Says("node failure"));
}

TEST_CASE("Slurm's time limit is told from a crash", "[.slow]") {
  NEEDS_SLURM();
  const SlurmCluster slurm;
  const Rig rig;
  rig.configure_script("echo > out; trap 'exit 0' TERM; sleep 300 & wait", "slurm = { time = 1 }", on_slurm);
  CHECK(rig.run(1)[0].state == State::timed_out);
}

TEST_CASE("a task's ending is read from Slurm's state, its last words or the task's own result") {
  const Rig rig;
  const auto ending = [&](const char* state, const char* messages) {
    return slurm_task_ending(state, rig / "", rig.write("messages", messages));
  };
  CHECK(ending("", "").state == State::lost);
  CHECK(ending("TIMEOUT", "").state == State::timed_out);
  CHECK(ending("PREEMPTED", "").state == State::lost);
  CHECK(
      ending("", "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-01T00:00:00 DUE TO TIME LIMIT ***")
          .state == State::timed_out);

  Recipe recipe{{{"/bin/sleep", "300"}, rig / "", inherited_environment(), 0.1}};
  rig.shell("sh " + rig.write("task", slurm_task_script(recipe)));
  CHECK(ending("FAILED", "").state == State::timed_out);
  recipe.command = {{"/bin/sh", "-c", "no-such-model"}, rig / "", inherited_environment()};
  rig.shell("sh " + rig.write("task", slurm_task_script(recipe)));
  CHECK(ending("FAILED", "").state == State::not_run);
  recipe.command = {{"/bin/sh", "-c", "echo \"$ODD\""}, rig / "", inherited_environment()};
  recipe.settings["ODD"] = "it's $(not) run";
  rig.shell("sh " + rig.write("task", slurm_task_script(recipe)));
  CHECK(ending("", "").state == State::finished);
  CHECK(ending("CANCELLED", "").state == State::lost);
  CHECK(rig.read("ensign.log") == "it's $(not) run\n");
}
