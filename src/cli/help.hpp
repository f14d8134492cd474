#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace ensign::cli {

std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace ensign::cli
