#pragma once

#include <vector>

#include "cli/command.hpp"

namespace ensign::cli {

/// Every subcommand, in the order of the help.
std::vector<Command> all_commands();

inline void declare_resume(Command& command, bool& resume) {
  command.flag("--resume", resume,
               "Take an interrupted job's runs without repeating one, for a build that is not reproducible");
}

// Each is in the file of its name.
void declare_init(Command& command);
void declare_verify(Command& command);
void declare_bisect(Command& command);
void declare_reference(Command& command);
void declare_perturb(Command& command);
void declare_summarize(Command& command);
void declare_test(Command& command);
void declare_calibrate(Command& command);
void declare_compare(Command& command);
void declare_score(Command& command);
void declare_scorecard(Command& command);
void declare_climatology(Command& command);
void declare_inspect(Command& command);
void declare_project(Command& command);
void declare_probe(Command& command);

}  // namespace ensign::cli
