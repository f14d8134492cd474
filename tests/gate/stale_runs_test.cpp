// A commit must never pass on runs that another commit made.
#include "gate/project.hpp"

namespace {

/// The model reads its change from a file that no config declares, counts its calls, and crashes at the call
/// that `stop` names.
struct HiddenPhysics : Project {
  HiddenPhysics() {
    configure();
    write("physics", "");
    commit(
        "cd_=$(dirname $0); echo >> $cd_/calls; change=$(. $cd_/physics)\n"
        "[ \"$(wc -l < $cd_/calls)\" = \"$(cat $cd_/stop 2>/dev/null)\" ] && exit 3");
  }

  /// Leaves five finished members.
  void interrupt() const {
    write("stop", "6");
    REQUIRE(ensign("reference --threads 1").status == 2);
    shell("rm stop calls");
  }
  [[nodiscard]] std::size_t calls() const { return read("calls").size(); }
};

}  // namespace

TEST_CASE_METHOD(HiddenPhysics, "a finished job leaves no run to reuse") {
  REQUIRE(ensign("verify").status == 0);
  write("physics", "echo shift=30");
  CHECK(ensign("verify --frozen").status == 1);
  CHECK_THAT(ensign("reference --members 14").message(), Says("has changed since"));
  write("physics", "");
  const auto mended = ensign("verify --frozen --resume");
  CHECK(mended.status == 0);
  CHECK(mended.build("cpu")["runs_reused"] == 0);
}

TEST_CASE_METHOD(HiddenPhysics,
                 "a change too small for the test to see still keeps a reference from growing") {
  REQUIRE(ensign("reference").status == 0);
  write("physics", "echo shift=0.01");
  CHECK(ensign("verify").status == 0);
  CHECK_THAT(ensign("reference --members 14").message(), Says("has changed since"));
}

TEST_CASE_METHOD(HiddenPhysics,
                 "a model that never repeats a run grows its reference if it passes the test") {
  write("physics", "echo seed=$(wc -l < $cd_/calls)");
  REQUIRE(ensign("reference --threads 1").status == 0);
  CHECK(ensign("reference --members 14 --threads 1").json["members_run"] == 2);
  write("physics", "echo seed=$(wc -l < $cd_/calls) shift=30");
  CHECK_THAT(ensign("reference --members 16 --threads 1").message(), Says("has changed since"));
}

TEST_CASE_METHOD(HiddenPhysics, "an interrupted job resumes after one run is repeated with the same result") {
  interrupt();
  CHECK(ensign("reference").json["members_reused"] == 4);
  CHECK(calls() == 8);
}

TEST_CASE_METHOD(
    HiddenPhysics,
    "an interrupted job starts afresh if the repeated run differs, unless the user says --resume") {
  interrupt();
  write("physics", "echo shift=0.01");
  const bool resume = GENERATE(false, true);
  CHECK(ensign(resume ? "reference --resume" : "reference").json["members_reused"] == (resume ? 5 : 0));
  CHECK(calls() == (resume ? 7 : 12));
}

TEST_CASE_METHOD(HiddenPhysics,
                 "an interrupted job starts afresh if git's state has changed, even with --resume") {
  const std::string commit =
      "git add physics && git -c user.name=a -c user.email=a@example.org commit -qm change";
  REQUIRE(shell("git init -q && " + commit).status == 0);
  interrupt();
  write("physics", "# a remark");
  if (GENERATE(false, true)) REQUIRE(shell(commit).status == 0);
  CHECK(ensign("reference --resume").json["members_reused"] == 0);
}

TEST_CASE("the shortcut takes as many twins as runs, so a fault that spares the first seed fails") {
  const Project project;
  project.configure();
  CHECK(project.ensign("verify").build("cpu")["runs"] == 3);
  // It spares the fresh seeds too.
  project.commit("case $PWD in */twin/002) change=shift=500 ;; esac");
  CHECK(project.ensign("verify").status == 1);
}
