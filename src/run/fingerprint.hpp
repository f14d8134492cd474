#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "run/recipe.hpp"

namespace ensign {

/// Checksums of things, by names that a message can use: "the seed", "/home/me/model".
using Fingerprint = std::map<std::string, std::string>;

/// Sums up what the config declares that a member's result depends on, and guesses at nothing else. Reads
/// each file once, unless it changes.
class Fingerprinter {
 public:
  Fingerprinter(const RunSetup& setup, const Build& build);

  /// The command and the programs in it, the inputs, the environment, the machine, the seed and git's state.
  Fingerprint of(const Recipe& recipe, const Member& member);
  /// A file's or directory's present checksum; empty where there is none.
  std::string of_path(const std::filesystem::path& path);
  /// Rejects a program that was rebuilt since `of` saw it.
  void ensure_programs_unchanged();

 private:
  const RunSetup& setup_;
  const Build& build_;
  std::string git_state_;
  std::map<std::filesystem::path, std::pair<std::string, std::string>> stamps_and_sums_;
  std::map<std::filesystem::path, std::string> programs_;
};

}  // namespace ensign
