#include "run/interrupt.hpp"

#include <atomic>
#include <ctime>

#include "run/runner.hpp"

namespace ensign {
namespace {

std::atomic<std::time_t> first_signal_at = 0;

/// A later Ctrl-C ends ensign at once, and the supervisors end the members. One that follows on the heels of
/// the first is the same request: `timeout` signals a process and then its group.
void note_signal(int number) {
  const std::time_t now = std::time(nullptr);
  std::time_t first = 0;
  if (first_signal_at.compare_exchange_strong(first, now) || now - first < 2) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

InterruptWatch::InterruptWatch() {
  first_signal_at = 0;
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &earlier_interrupt_);
  sigaction(SIGTERM, &action, &earlier_terminate_);
}

InterruptWatch::~InterruptWatch() {
  sigaction(SIGINT, &earlier_interrupt_, nullptr);
  sigaction(SIGTERM, &earlier_terminate_, nullptr);
}

void stop_if_interrupted() {
  if (first_signal_at != 0) throw_interrupted();
}

void throw_interrupted() {
  throw Interrupted(
      "Interrupted: the running members were stopped, and the finished ones are kept. Run the same command "
      "to go on.");
}

}  // namespace ensign
