#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run/placeholders.hpp"
#include "run/process.hpp"
#include "run/runner.hpp"

namespace ensign {

/// A file that is put in a member's directory before it starts.
struct Input {
  enum class Kind { copy, link, text, perturbed };
  Kind kind = Kind::copy;
  std::filesystem::path source;
  std::filesystem::path name;
  std::string text;  // a template, filled in, and otherwise byte for byte as it was
};

/// One member's run, with every placeholder filled in and every program found.
struct Recipe {
  Command command;
  std::size_t prefix_length = 0;  // how many of the arguments are the build's prefix
  Environment settings;           // the build's own part of the environment
  std::vector<Input> inputs;
  std::vector<std::filesystem::path> depends;
  std::string output;
};

struct Place {
  std::filesystem::path directory;
  std::string gpu;
};

/// Rejects an unknown placeholder, and a program or input that is not there.
Recipe make_recipe(const RunSetup& setup, const Build& build, const Batch& batch, const Member& member,
                   const Place& place);

Command compile_command(const RunSetup& setup, const Build& build);

/// Whether a build's command, environment or templates hold a placeholder.
bool uses_placeholder(const Build& build, const std::filesystem::path& config_directory,
                      const std::string& name);

/// An executable file or a script.
bool is_program(const std::filesystem::path& path);
/// The programs that are arguments of the command, from argument `first` on. A staged one is given as its
/// source.
std::vector<std::filesystem::path> programs_in(const Recipe& recipe, std::size_t first);

/// Makes the member's directory afresh, with its inputs.
void stage(const Recipe& recipe, const RunSetup& setup, const Member& member);

}  // namespace ensign
