#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace ensign::cli {

/// Runs the command that the arguments name, writes its reports and returns the exit status.
/// Every error ends here.
int run_program(std::vector<Command> commands, const std::vector<std::string>& arguments);

}  // namespace ensign::cli
