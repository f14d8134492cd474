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

TEST_CASE("a result is reused until something that it depends on changes") {
  const Rig rig;
  for (const char* name : {"copied", "linked", "template", "tree/declared", "named", "state"})
    rig.write(name, "1");
  rig.write("inner", "#!/bin/sh\necho > out\n");
  rig.write("wrapper", "#!/bin/sh\necho >> \"$2\"\n\"$(dirname \"$0\")/inner\"\n");
  rig.shell("chmod +x wrapper inner");
  rig.configure(
      "command = ['./wrapper', '{seed}', '{config_dir}/calls', '--in={config_dir}/named', '{dir}']\n"
      "copy = ['copied']\nlink = ['linked']\ntemplates = ['template']\ndepends = ['tree']\nenv = { A = 'one' "
      "}",
      "", "initial_state = 'state'");
  const auto runs_after = [&](const std::string& change) {
    REQUIRE(rig.shell(change).status == 0);
    REQUIRE(rig.run(1)[0].state == State::finished);
    return rig.new_calls();
  };
  CHECK(runs_after("true") == 1);
  CHECK(runs_after("touch wrapper copied named; echo '# a remark' >> ensign.toml") == 0);
  for (const std::string name :
       {"wrapper", "inner", "copied", "linked", "template", "tree/declared", "named", "state",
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

TEST_CASE("a rebuilt program runs again, however the command reaches it") {
  const Rig rig;
  const std::string command =
      GENERATE("'model'", "'nice', 'model'", "'sh', '-c', 'true && model'",
               "'sh', '-c', '\"$0\"/bin/model', '{config_dir}'", "'sh', 'wrapper.sh'");
  rig.write("wrapper.sh", "exec model");
  rig.configure("command = [" + command + ", '{seed}']\nenv.PATH = '{config_dir}/bin:/usr/bin:/bin'");
  for (const std::string version : {"1", "22"}) {
    rig.write("bin/model", "#!/bin/sh\nprintf " + version + " > out\n");
    rig.shell("chmod +x bin/model");
    CHECK(rig.run(1)[0].reduced == version);
  }
  CHECK(rig.run(1)[0].reused);
}

TEST_CASE("a rebuilt shared library makes its program run again") {
  const Rig rig;
  rig.write("main.c",
            "#include <stdio.h>\nint value(void);\nint main(void) { fprintf(fopen(\"out\", \"w\"), \"%d\", "
            "value()); }");
  rig.write("lib.c", "int value(void) { return VALUE; }");
  SKIP_UNLESS(
      rig.shell("cc -shared -fPIC -DVALUE=1 lib.c -o libm1.so && cc main.c -L. -lm1 -Wl,-rpath,$PWD -o model")
              .status == 0,
      "no C compiler");
  rig.configure("command = ['./model', '{seed}']");
  CHECK(rig.run(1)[0].reduced == "1");
  rig.shell("cc -shared -fPIC -DVALUE=2 lib.c -o libm1.so");
  CHECK(rig.run(1)[0].reduced == "2");
}

TEST_CASE("a program that is rebuilt while it runs gives no result") {
  const Rig rig;
  rig.configure_script("echo > out; echo '#' >> $0");
  CHECK_THROWS_WITH(rig.run(1), Says("changed while members"));
}

TEST_CASE("an input that is edited during a run makes it run again") {
  const Rig rig;
  rig.write("parameters", "old");
  rig.configure_script("cp $PARAMETERS out; printf new > $PARAMETERS",
                       "env.PARAMETERS = '{config_dir}/parameters'");
  CHECK(rig.run(1)[0].reduced == "old");
  CHECK(rig.run(1)[0].reduced == "new");
}

TEST_CASE("fields can go once they are reduced") {
  const Rig rig;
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
  CHECK(rig.new_calls() == 2);
  for (std::size_t member = 0; member < 4; ++member) {
    CHECK(outcomes[member].reduced == std::to_string(100 + member) + '\n');
    CHECK(outcomes[member].reused == (member < 2));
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
  const Rig rig;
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
