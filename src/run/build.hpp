#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ensign {

/// A file or directory that each member gets in its own directory.
struct StagedFile {
  std::filesystem::path source;
  std::filesystem::path name;
};

/// How to run one build of a model. Arguments, environment and templates may hold placeholders.
struct Build {
  std::string name;
  std::vector<std::string> compile;
  std::vector<std::string> command;
  std::string output;  // a name or glob in the member's directory
  std::vector<std::string> forecast_command;
  std::string forecast_output;
  std::map<std::string, std::string> env;
  std::vector<StagedFile> copy;
  std::vector<StagedFile> link;
  std::vector<StagedFile> templates;
  std::optional<double> timeout_s;
  std::optional<std::size_t> jobs;
  bool requires_cuda = false;
};

}  // namespace ensign
