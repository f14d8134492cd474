#pragma once

namespace ensign {

struct SupervisedCommand {
  char* const* arguments;  // the first is the program's path
  char* const* environment;
  const char* directory;
  int log;
  int lifeline;      // a socket: its end stops the command, and the report goes back through it
  double timeout_s;  // 0 for none
};

struct SupervisorReport {
  int wait_status = 0;
  int start_error = 0;  // errno, if the command never started
  bool timed_out = false;
  double seconds = 0;
};

/// The body of a forked process, with all signals blocked, that runs one command and outlives everything
/// the command starts. Being a process of its own, it ends that tree even after ensign is killed with -9.
/// It makes only async-signal-safe calls, since the process that forked it may have had threads.
[[noreturn]] void supervise(const SupervisedCommand& orders);

}  // namespace ensign
