#pragma once

#include <csignal>

namespace ensign {

/// While it lives, Ctrl-C and SIGTERM are noted instead of ending ensign, so that jobs can be cancelled.
/// SIGHUP is not among them: jobs on a cluster should outlast a dropped connection.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

 private:
  struct sigaction earlier_interrupt_ {};
  struct sigaction earlier_terminate_ {};
};

/// Throws Interrupted if a signal came since the watch began.
void stop_if_interrupted();
[[noreturn]] void throw_interrupted();

}  // namespace ensign
