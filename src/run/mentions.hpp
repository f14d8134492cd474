#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "run/recipe.hpp"

// Guesses, from their words, at the files that a command or a script uses. A wrong guess costs a needless
// run; `depends` is for what is missed.
namespace ensign {

/// The absolute paths in the command, the build's variables and the templates, `sh -c` scripts included.
std::set<std::filesystem::path> mentioned_paths(const Recipe& recipe);

/// The programs that the arguments name, in order, from argument `first` on.
std::vector<std::filesystem::path> programs_in_command(const Recipe& recipe, std::size_t first,
                                                       const std::filesystem::path& config_directory);

/// The programs that a script runs or imports.
std::vector<std::filesystem::path> programs_in_script(const std::filesystem::path& script,
                                                      const Environment& environment);

/// The model's executable or script: the first program of the command that is no tool or interpreter.
std::filesystem::path model_program(const Recipe& recipe, const std::filesystem::path& config_directory);

/// An executable file or a script.
bool is_program(const std::filesystem::path& path);
/// Part of the operating system: a shell, `cat`.
bool is_system_tool(const std::filesystem::path& path);

}  // namespace ensign
