#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

const std::string judge = "'" BUILD_DIRECTORY
                          "/tests/bin/cli_stand_in"
                          "' judge ";
const std::string all_reports = " --json r.json --junit r.xml --markdown r.md --html r.html --csv r.csv";

std::string field_of(const std::string& json, const std::string& name) {
  return nlohmann::json::parse(json).at(name);
}

}  // namespace

TEST_CASE("the exit status is the verdict") {
  const Scratch scratch;
  const auto passed = scratch.shell(judge + "a");
  CHECK(passed.status == 0);
  CHECK(passed.out == "PASS: As told.\n");
  CHECK(passed.err.empty());
  CHECK(scratch.shell(judge + "a --ending fail").status == 1);
  const auto undecided = scratch.shell(judge + "a --ending inconclusive");
  CHECK(undecided.status == 2);
  CHECK_THAT(undecided.err, Says("As told."));
}

TEST_CASE("each kind of option takes its values") {
  const auto ran =
      Scratch().shell(judge +
                      "--build p a 'b c' --build=q --levels -5,2 --levels '7, 8.5' -r ref --pcs 3 "
                      "--alpha=1e-2 --strict --yardstick y z --json -");
  CHECK(field_of(ran.out, "got") == "a b c|ref|p q|8.5|y z|3|0.01|true");
  CHECK(field_of(Scratch().shell(judge + "--json /dev/stdout -- -a").out, "got") ==
        "-a|||500||0|0.005|false");
}

TEST_CASE("an error replaces every report of an earlier pass, and says why") {
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"a --ending reject", "run.nc: it is cut short. Copy it again."},
      {"a --ending bug", "This is a bug in ensign"},
      {"", "RUN.nc is missing"},
      {"a --alpah 1", "Did you mean '--alpha'?"},
      {"a --alpha 0,5", "--alpha: '0,5' is not a number"},
      {"a --alpha nan", "is not a number"},
      {"a --alpha 1 --alpha 2", "more than once"},
      {"a --pcs -1", "is not a whole number from 0"},
      {"a --pcs 2.5", "is not a whole number"},
      {"a --ending fial", "Did you mean 'fail'?"},
      {"a --reference ''", "--reference: its value is empty"},
      {"a --reference --strict", "--reference: its FILE is missing"},
      {"a --threads 100000", "too many"},
  }));
  CAPTURE(arguments);
  const Scratch scratch;
  REQUIRE(scratch.shell(judge + "a" + all_reports).status == 0);
  REQUIRE(scratch.read("r.csv") == "alpha,0.005\n");

  const auto ran = scratch.shell(judge + arguments + all_reports);
  CHECK(ran.status == 2);
  CHECK(ran.out.empty());
  CHECK_THAT(ran.err, Says(message));
  CHECK(field_of(scratch.read("r.json"), "verdict") == "error");
  CHECK_THAT(field_of(scratch.read("r.json"), "message"), Says(message));
  CHECK_THAT(scratch.read("r.xml"), Says(R"(errors="1")"));
  CHECK_THAT(scratch.read("r.md"), Says("COULD NOT JUDGE"));
  CHECK_THAT(scratch.read("r.html"), Says("COULD NOT JUDGE"));
  CHECK(scratch.read("r.csv").empty());
}

TEST_CASE("a pass that is killed or cannot be delivered leaves no pass behind") {
  const std::string mishap = GENERATE("--ending killed", ">&-", ">/dev/full", "--html /dev/full");
  CAPTURE(mishap);
  const Scratch scratch;
  REQUIRE(scratch.shell(judge + "a --json r.json").status == 0);
  CHECK(scratch.shell(judge + "a --json r.json " + mishap).status == (mishap == "--ending killed" ? 137 : 2));
  CHECK(field_of(scratch.read("r.json"), "verdict") == "error");
}

TEST_CASE("a report that has no room is emptied") {
  const Scratch scratch;
  REQUIRE(scratch.shell(judge + "a --html r.html").status == 0);
  // LLVM's OpenMP maps a file of two blocks, and ThreadSanitizer a larger one if it has a directory for it.
  CHECK(scratch.shell("ulimit -f 2; TMPDIR=none " + judge + "a --html r.html").status == 2);
  CHECK(scratch.read("r.html").empty());
}

TEST_CASE("a bad report path is refused before the work starts, and no input is touched") {
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"notes.txt --json ./notes.txt", "would overwrite it"},
      {"a --reference=notes.txt --html notes.txt --bad-usage", "no such option"},
      {"--json run.nc b", "would overwrite it"},
      {"--json run.nc", "is missing"},
      {"a --json ensign.toml", "would overwrite it"},
      {"--json timings.csv", "is missing"},
      {"a --json notes.txt/r.json", "cannot be written"},
      {"a --json r --html ./r", "both --json and --html"},
      {"a --json - --markdown -", "both --json and --markdown"},
  }));
  CAPTURE(arguments);
  const Scratch scratch;
  scratch.write("notes.txt", "a");
  scratch.write("run.nc", "CDF\1");
  scratch.write("ensign.toml", "b");
  scratch.write("timings.csv", "x");
  const auto ran = scratch.shell(judge + "--ending killed " + arguments);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Says(message));
  CHECK(scratch.shell("cat notes.txt run.nc ensign.toml timings.csv").out == "aCDF\1bx");
}

TEST_CASE("a report goes down a pipe once") {
  const auto ran = Scratch().shell("mkfifo pipe; " + judge + "a --json pipe >text & cat pipe; wait");
  CHECK(field_of(ran.out, "verdict") == "pass");
}

TEST_CASE("only a terminal gets colour, and not with NO_COLOR") {
  const Scratch scratch;
  const std::string on_terminal = "TERM=xterm script -qec \"" + judge + "a\" /dev/null";
  CHECK_THAT(scratch.shell("NO_COLOR= " + on_terminal).out, Says("\x1b[1;32mPASS:\x1b[0m"));
  CHECK(scratch.shell("NO_COLOR=1 " + on_terminal).out == "PASS: As told.\r\n");
}

TEST_CASE("bash completes commands, options and choices") {
  const Scratch scratch;
  scratch.write("try", "source <('" BUILD_DIRECTORY
                       "/tests/bin/cli_stand_in"
                       R"(' --completion)
offer() { COMP_WORDS=(ensign "$@"); COMP_CWORD=$#; _ensign; echo "${COMPREPLY[*]}"; }
offer ju; offer judge --j; offer judge --ending f; offer judge run)");
  CHECK(scratch.shell("bash try").out == "judge\n--json --junit\nfail\n\n");
}

TEST_CASE("the program without a known command is a usage error") {
  const Scratch scratch;
  CHECK(scratch.shell("ensign").status == 2);
  const auto ran = scratch.shell("ensign frobnicate --json -");
  CHECK(ran.status == 2);
  CHECK_THAT(field_of(ran.out, "message"), Says("no such command"));
  CHECK(scratch.shell("ensign --version | grep -Ex 'ensign [0-9]+[.][0-9]+[.][0-9]+'").status == 0);
}

TEST_CASE("every command's help has an example") {
  const auto ran = Scratch().shell(R"(
    names=$(ensign --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p')
    [ -n "$names" ] || echo no commands
    for name in $names; do
      ensign "$name" --help | sed -n '/^Example/,$p' | grep -q "ensign $name" || echo "$name"
    done)");
  CAPTURE(ran.out);
  CHECK(ran.out.empty());
}
