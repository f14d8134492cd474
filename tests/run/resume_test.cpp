#include <csignal>
#include <cstdlib>

#include "rig.hpp"
#include "support/catch.hpp"

using namespace ensign;
using State = Outcome::State;

namespace {

// Member 2 leaves a child, and a grandchild in a session of its own, and waits as long as there is a flag.
constexpr const char* lingering_model = R"(
if [ $1 = 2 ] && [ -e $HERE/flag ]; then
  echo half > out
  sleep 300 & echo $! > $HERE/child
  (setsid sh -c 'echo $$ > "$0/pid"; mv "$0/pid" "$0/daemon"; exec sleep 300' $HERE &)
  wait
fi
echo $2 > out)";

}  // namespace

TEST_CASE("an interrupted job's run is taken until something that the config declares changes") {
  Rig rig;
  rig.resume = true;
  for (const char* name : {"copied", "linked", "template", "tree/declared", "state"}) rig.write(name, "1");
  rig.write("wrapper", "#!/bin/sh\necho >> \"$2\"\necho > out\n");
  rig.shell("chmod +x wrapper");
  rig.configure(
      "command = ['./wrapper', '{seed}', '{config_dir}/calls', '--in', '{dir}']\n"
      "copy = ['copied']\nlink = ['linked']\ntemplates = ['template']\ndepends = ['tree']\nenv = { A = 'one' "
      "}",
      "", "initial_state = 'state'");
  const auto runs_after = [&](const std::string& change) {
    REQUIRE(rig.shell(change).status == 0);
    REQUIRE(rig.run(1)[0].state == State::finished);
    return rig.new_calls();
  };
  CHECK(runs_after("true") == 1);
  CHECK(runs_after("touch wrapper copied; echo '# a remark' >> ensign.toml") == 0);
  for (const std::string name :
       {"wrapper", "copied", "linked", "template", "tree/declared", "state",
        "ensign-work/m/test/member-0/out", "ensign-work/m/test/.records/member-0.json"}) {
    INFO(name);
    CHECK(runs_after("echo '#' >> " + name) == 1);
    CHECK(runs_after("true") == 0);
  }
  CHECK(runs_after("sed -i s/one/two/ ensign.toml") == 1);
  CHECK(runs_after("sed -i s/--in/--input/ ensign.toml") == 1);
  setenv("SSH_TTY", "/dev/pts/99", 1);
  CHECK(runs_after("true") == 0);
  setenv("MODEL_SWITCH", "on", 1);
  CHECK(runs_after("true") == 1);
  unsetenv("MODEL_SWITCH");

  Batch batch = Rig::batch(1);
  rig.run(batch);
  batch.members[0].seed = 5;
  CHECK_FALSE(rig.run(batch)[0].reused);
  batch.members[0].amplitude = 1e-3;
  CHECK_FALSE(rig.run(batch)[0].reused);
}

TEST_CASE("each interrupted job's runs are checked by a repeat of one of its own") {
  Rig rig;
  rig.configure_script("cat $HERE/physics > out");
  rig.write("physics", "old");
  rig.run(3);
  rig.write("physics", "new");
  Batch later = Rig::batch(6);
  std::reverse(later.members.begin(), later.members.end());
  later.members.resize(3);
  rig.run(later);
  CHECK(rig.new_calls() == 6);

  Batch all = Rig::batch(6);
  std::reverse(all.members.begin(), all.members.end());
  for (const Outcome& outcome : rig.run(all)) CHECK(outcome.reduced == "new");
  CHECK(rig.new_calls() == 4);
}

TEST_CASE("a program that is rebuilt while it runs gives no result") {
  const Rig rig;
  rig.configure_script("echo > out; echo '#' >> $0");
  CHECK_THROWS_WITH(rig.run(1), Says("changed while members"));
}

TEST_CASE("fields can go once they are reduced") {
  Rig rig;
  rig.resume = true;
  rig.configure_script("echo $2 > out");
  Batch batch = Rig::batch(1);
  rig.run(batch);
  batch.reduction = "another";
  rig.configure_script("echo $2 > out", "", "[run]\nkeep_fields = false");
  rig.run(batch);
  CHECK_FALSE(rig.has("ensign-work/m/test/member-0/out"));
  CHECK(rig.run(batch)[0].reduced == "100\n");
  CHECK(rig.new_calls() == 1);
  batch.reduction = "a third";
  CHECK(rig.run(batch)[0].reduced == "100\n");
  CHECK(rig.new_calls() == 1);
}

TEST_CASE("a result that the caller rejects is not kept") {
  const Rig rig;
  rig.configure_script("echo > out");
  Batch batch = Rig::batch(1);
  batch.inspect = [](const Member&, const Outcome&) { throw Error("NaN"); };
  CHECK_THROWS_WITH(rig.run(batch), "NaN");
  CHECK_FALSE(rig.run(1)[0].reused);
}

TEST_CASE("Ctrl-C and kill -9 end the whole process tree, and only the unfinished members run again") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const Rig rig;
  rig.write("flag", "");
  rig.configure_script(lingering_model, "jobs = 1");
  const pid_t first = rig.run_apart(4);
  CHECK(eventually([&] { return rig.has("daemon"); }));
  CHECK(finish(first, signal) == (signal == SIGINT ? 130 : -1));
  CHECK(eventually([&] { return rig.is_gone("child") && rig.is_gone("daemon"); }));
  CHECK(rig.new_calls() == 3);

  rig.shell("rm flag");
  const auto outcomes = rig.run(4);
  CHECK(rig.new_calls() == 3);  // the first is repeated
  for (std::size_t member = 0; member < 4; ++member) {
    CHECK(outcomes[member].reduced == std::to_string(100 + member) + '\n');
    CHECK(outcomes[member].reused == (member == 1));
  }
  // An orphan on another node, which no signal reached, writes to the directory that it was given.
  rig.write("ensign-work/m/test/member-2/out", "late");
  CHECK(rig.read(outcomes[2].outputs.at(0)) == "102\n");
}

TEST_CASE("a time limit ends a process tree that ignores SIGTERM") {
  const Rig rig;
  rig.configure_script("trap '' TERM; echo > out; setsid sleep 300 & echo $! > $HERE/child; wait",
                       "timeout_s = 0.5");
  const Outcome outcome = rig.run(1)[0];
  CHECK(outcome.state == State::timed_out);
  CHECK_THAT(outcome.problem, Says("time limit"));
  CHECK((!rig.has("child") || rig.is_gone("child")));
}

TEST_CASE("two ensigns in one directory take turns, and run each member once") {
  Rig rig;
  rig.resume = true;
  rig.configure_script("sleep 0.05; echo $2 > out");
  const pid_t first = rig.run_apart(4);
  const pid_t second = rig.run_apart(4);
  CHECK(finish(first) == 0);
  CHECK(finish(second) == 0);
  CHECK(rig.new_calls() == 4);
}

TEST_CASE("a record from a newer version is refused") {
  const Rig rig;
  rig.configure_script("echo > out");
  rig.write("ensign-work/m/test/.records/member-0.json", R"({"version": 99})");
  CHECK_THROWS_WITH(rig.run(1), Says("newer ensign"));
}
