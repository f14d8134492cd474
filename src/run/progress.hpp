#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace ensign {

/// Shows a batch's progress on standard error: a bar on a terminal, and elsewhere a line now and then.
class Progress {
 public:
  Progress(std::string label, std::size_t total) : label_(std::move(label)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Call it when the first member is about to start.
  void begin();
  void count_reused();
  void count_finished();
  void refresh();
  /// Prints a line that stays.
  void say(const std::string& text);

 private:
  using Clock = std::chrono::steady_clock;
  [[nodiscard]] std::string status() const;

  std::string label_;
  std::size_t total_;
  std::size_t reused_ = 0;
  std::size_t done_ = 0;
  std::size_t done_when_shown_ = 0;
  bool on_terminal_ = false;
  bool has_begun_ = false;
  Clock::time_point began_ = Clock::now();
  Clock::time_point shown_ = began_;
  Clock::time_point last_finished_ = began_;
};

}  // namespace ensign
