#include <string>
#include "gate/project.hpp"

namespace {

/// Each commit's model.sh is what `compile` makes of source.sh, so a stale build would show.
struct Repository : Project {
  Repository() {
    write("ensign.toml", "[reference]\nbuild = 'cpu'\nmembers = 12\namplitude = 0.1\ntrusted = ['float']\n" +
                             build("cpu", "", "compile = ['cp', '-n', 'source.sh', 'model.sh']") +
                             build("float", "floats=1", "inherits = 'cpu'"));
    REQUIRE(shell("git init -q . && git config user.name n && git config user.email n@example.org").status ==
            0);
    first = change("");
    REQUIRE(shell("cp source.sh model.sh").status == 0);
    REQUIRE(ensign("reference").status == 0);
  }

  std::string change(const std::string& prelude) const {
    commit(prelude);
    return shell(
               "mv model.sh source.sh && git add source.sh && git commit -q --allow-empty -m 'a change' && "
               "git rev-parse HEAD")
        .out.substr(0, 40);
  }

  std::string first;
};

}  // namespace

TEST_CASE_METHOD(Repository,
                 "bisect finds the first bad commit past a crash, and leaves the checkout alone") {
  change("");
  change("exit 3");
  change("exit 3");
  change("");
  const std::string culprit = change("change=local=0.002");
  change("change=local=0.002");
  write("source.sh", "not yet committed");
  const std::string state =
      "git status --porcelain; git rev-parse HEAD; git worktree list; git for-each-ref; ls .git | grep -i "
      "bisect; cat "
      "source.sh; cksum reference.nc";
  const std::string before = shell(state).out;
  const auto answer = ensign("bisect --build float --good HEAD~6 --bad HEAD");
  CHECK(answer.status == 0);
  CHECK(answer.json["commit"] == culprit);
  CHECK(answer.json["location"]["variable"] == "T");
  CHECK_THAT(answer.json["commits"].dump(), Says("skip"));
  CHECK(shell(state).out == before);
}

TEST_CASE_METHOD(Repository, "bisect names no commit unless it is sure") {
  const std::string hidden = change("exit 3");
  change("change=local=0.002");
  change("change=local=0.002");
  const auto refusal = [&](const std::string& ends) {
    const auto answer = ensign("bisect --build float " + ends);
    CHECK(answer.status == 2);
    return answer.message();
  };
  CHECK_THAT(refusal("--good HEAD~3 --bad HEAD"), Says("is one of") && Says(hidden));
  CHECK_THAT(refusal("--good HEAD~1 --bad HEAD"), Says("the build fails there"));
  CHECK_THAT(refusal("--good HEAD --bad HEAD~1"), Says("does not come before"));
  CHECK_THAT(refusal("--good v9 --bad HEAD"), Says("no commit 'v9'"));
  change("");
  CHECK_THAT(refusal("--good " + first + " --bad HEAD"), Says("the build passes there"));
}
