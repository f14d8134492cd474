#include "run/interrupt.hpp"

#include <atomic>

#include "run/runner.hpp"

namespace ensign {
namespace {

std::atomic<bool> signal_came = false;

void note_signal(int /*number*/) {
  signal_came = true;
}

}  // namespace

InterruptWatch::InterruptWatch() {
  signal_came = false;
  struct sigaction action {};
  action.sa_handler = note_signal;
  // A second Ctrl-C ends ensign at once, and the wardens end the members.
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGINT, &action, &earlier_interrupt_);
  sigaction(SIGTERM, &action, &earlier_terminate_);
}

InterruptWatch::~InterruptWatch() {
  sigaction(SIGINT, &earlier_interrupt_, nullptr);
  sigaction(SIGTERM, &earlier_terminate_, nullptr);
}

void stop_if_interrupted() {
  if (signal_came) throw_interrupted();
}

void throw_interrupted() {
  throw Interrupted(
      "Interrupted: the running members were stopped, and the finished ones are kept. Run the same command "
      "to go on.");
}

}  // namespace ensign
