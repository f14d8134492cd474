#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ensign {

using Environment = std::map<std::string, std::string>;

Environment inherited_environment();

struct Command {
  std::vector<std::string> arguments;  // the first is the program's path
  std::filesystem::path directory = ".";
  Environment environment;
  std::optional<double> timeout_s;
};

/// How a command ended.
struct Exit {
  int status = 0;
  int signal = 0;
  bool timed_out = false;
  double seconds = 0;

  [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0 && !timed_out; }
  /// "exited with status 3", "was killed by signal 11 (Segmentation fault)"
  [[nodiscard]] std::string description() const;
};

/// An open file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(number_, other.number_); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_ = -1;
};

Descriptor create_log(const std::filesystem::path& path);

/// A running command. Nothing that it starts outlives it, its time limit, this object or ensign.
class Process {
 public:
  Process(const Command& command, const Descriptor& log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Begins to end the process tree, and returns at once.
  void stop();
  /// Waits for the end. Rejects a program that could not be started.
  Exit wait();

  /// Waits a moment for any of these to end, and returns the positions of those that have.
  static std::vector<std::size_t> ended(const std::vector<const Process*>& processes);

 private:
  std::string program_;
  Descriptor lifeline_;
  pid_t supervisor_ = -1;
};

struct Reply {
  bool succeeded = false;
  std::string text;  // standard output and error
};

inline constexpr double tool_timeout_s = 300;

/// Runs a short-lived tool from the PATH.
Reply ask(std::vector<std::string> arguments, const Environment& environment = inherited_environment(),
          std::optional<double> timeout_s = tool_timeout_s);

/// The executable file of that name in a list of directories such as PATH, or nothing.
std::filesystem::path find_on_path(const std::string& name, const std::string& directories);
bool is_executable(const std::filesystem::path& path);

}  // namespace ensign
