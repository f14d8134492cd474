#include "ensign/project.hpp"

#include "cli/commands.hpp"

namespace ensign::cli {

void declare_project(Command& command) {
  auto& options = command.options<ProjectOptions>();
  command.purpose = "Project the run time at a node count from timings at others";
  command.details =
      "With --deadline it passes when the whole 95% interval meets the deadline, fails when all of it "
      "misses, "
      "and otherwise cannot judge.";
  command.examples = {"ensign project timings.csv --nodes 256 --deadline 3600"};
  command.judges = true;
  command.option("CSV", options.timings, "Timings in the columns nodes and seconds, a line for each run")
      .required();
  command.option("--nodes N", options.nodes, "The node count to project to").required();
  command.option("--deadline SECONDS", options.deadline_s, "The longest that a run may take");
  command.run = [&options] { return project(options); };
}

}  // namespace ensign::cli
