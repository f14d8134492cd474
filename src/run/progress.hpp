#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace ensign {

/// Shows a batch's progress on standard error: a bar on a terminal, and elsewhere a line now and then.
class Progress {
 public:
  Progress(std::string label, std::size_t total, std::size_t reused);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void count_finished();
  void refresh();
  /// Prints a line that stays.
  void say(const std::string& text);

 private:
  using Clock = std::chrono::steady_clock;
  [[nodiscard]] std::string status() const;

  std::string label_;
  std::size_t total_;
  std::size_t reused_;
  std::size_t done_;
  std::size_t done_when_shown_;
  bool on_terminal_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point shown_ = began_;
  Clock::time_point last_finished_ = began_;
};

}  // namespace ensign
