#include "cli/commands.hpp"

namespace ensign::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  const auto add = [&](const char* name, void (*declare)(Command&)) {
    declare(commands.emplace_back(Command{.name = name}));
  };
  add("init", declare_init);
  add("verify", declare_verify);
  add("reference", declare_reference);
  add("bisect", declare_bisect);
  add("perturb", declare_perturb);
  add("summarize", declare_summarize);
  add("test", declare_test);
  add("calibrate", declare_calibrate);
  add("compare", declare_compare);
  add("score", declare_score);
  add("scorecard", declare_scorecard);
  add("climatology", declare_climatology);
  add("inspect", declare_inspect);
  add("project", declare_project);
  add("probe", declare_probe);
  return commands;
}

}  // namespace ensign::cli
