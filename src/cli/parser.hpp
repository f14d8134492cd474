#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace ensign::cli {

/// Stores the arguments that follow the command's name in its options. Throws Error on bad usage.
void parse_arguments(const Command& command, const std::vector<std::string>& arguments);

}  // namespace ensign::cli
