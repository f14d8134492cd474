#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "run/recipe.hpp"

namespace ensign {

/// Checksums of things, by names that a message can use: "the seed", "/home/me/model".
using Fingerprint = std::map<std::string, std::string>;

/// The name of something that differs, or nothing.
std::string first_difference(const Fingerprint& before, const Fingerprint& now);

/// Works out what a member's result depends on. Reads each file once, unless it changes.
class Fingerprinter {
 public:
  Fingerprinter(const RunSetup& setup, const Build& build) : setup_(setup), build_(build) {}

  /// The command, programs, libraries, inputs, environment and seed.
  Fingerprint of(const Recipe& recipe, const Member& member);

  /// The files that the arguments and settings name. These may be inputs, or logs that the model adds to.
  Fingerprint named_files(const Recipe& recipe);
  /// After a run, drops those that it only added to.
  static void drop_logs(Fingerprint& named_files);
  /// One that has changed since, or nothing.
  std::string changed_file(const Fingerprint& named_files);

  /// A file's or directory's present checksum; empty where there is none.
  std::string of_path(const std::filesystem::path& path);

  /// Rejects a program that was rebuilt since `of` saw it.
  void ensure_programs_unchanged() const;

 private:
  struct Program {
    std::string stamp;
    Fingerprint parts;  // itself, its libraries, and the programs that it names
  };
  std::string size_and_sum(const std::filesystem::path& path);
  const Fingerprint& program_parts(const std::filesystem::path& path, const Environment& environment);

  const RunSetup& setup_;
  const Build& build_;
  std::map<std::filesystem::path, std::pair<std::string, std::string>> stamps_and_sums_;
  std::map<std::filesystem::path, Program> programs_;
};

}  // namespace ensign
