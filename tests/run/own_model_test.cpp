#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "system/files.hpp"

TEST_CASE("the commands of docs/own-model.md do what it says") {
  const Scratch scratch;
  SKIP_UNLESS(scratch.shell("python3 -c 'import netCDF4'").status == 0, "Python has no netCDF4");
  std::string script = "set -e; ln -s '" PROJECT_DIRECTORY "/examples' .\n";
  bool in_shell_block = false;
  for (const std::string& line :
       ensign::split(ensign::read_text(PROJECT_DIRECTORY "/docs/own-model.md"), '\n')) {
    if (line.starts_with("```")) {
      in_shell_block = line == "```sh";
    } else if (in_shell_block) {
      script += line + '\n';
    }
  }
  const auto ran = scratch.shell(script);
  INFO(ran.err);
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, Says("consistent") && Says("pass (caught)") && Says("executable checksum") &&
                          Says("exit status 1\n"));
}
