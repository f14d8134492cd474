
#include "ensign/bisect.hpp"

#include "cli/commands.hpp"

namespace ensign::cli {

void declare_bisect(Command& command) {
  auto& options = command.options<BisectOptions>();
  command.purpose = "Find the first commit at which a build fails";
  command.details =
      "Compiles and tests commits in a git worktree of its own, with the config and the reference of the "
      "present checkout. A commit that cannot be judged is skipped.";
  command.examples = {"ensign bisect --build gpu-fp32 --good v2.1 --bad HEAD"};
  command.option("CONFIG", options.config, "The config, or its directory");
  command.option("--build NAME", options.build, "The build that fails").required();
  command.option("--good REV", options.good, "A commit at which it passes").required();
  command.option("--bad REV", options.bad, "A later one at which it fails").required();
  command.run = [&options] { return bisect(options); };
}

}  // namespace ensign::cli
