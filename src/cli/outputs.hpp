#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace ensign::cli {

/// Adds --json and the other report options that the command offers.
void declare_outputs(Command& command);

/// Where the reports of one invocation go.
class Outputs {
 public:
  Outputs() = default;
  /// Reads the report options by itself, so that even a command line that doesn't parse gets its reports.
  explicit Outputs(const std::vector<std::string>& arguments);

  /// Rejects paths that cannot be written or that name an input, and puts `unfinished` in the others:
  /// if the job is killed, no earlier pass is left in them.
  void reserve(const Report& unfinished) const;
  /// Writes each report, and the text to standard output unless another format goes there.
  void write(const Report& report) const;
  /// Writes the report of an error wherever that is safe and possible.
  void write_error(const Report& report) const;

 private:
  struct Output {
    std::string option;
    Format format;
    std::string path;
    [[nodiscard]] bool is_standard() const { return path == "-" || path == "/dev/stdout"; }
  };

  void check(const Output& output) const;

  std::vector<Output> outputs_;
  std::vector<std::string> other_values_;
};

/// Throws Error unless all of the text reached standard output.
void print_out(std::string_view text);

}  // namespace ensign::cli
