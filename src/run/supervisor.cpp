#include "run/supervisor.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <ctime>
#include <string_view>

namespace ensign {
namespace {

constexpr int lifeline_descriptor = 3;
constexpr double lingering_s = 0.2;  // for a `tee` to finish after the command
constexpr double grace_s = 2;        // for mpirun and srun to pass SIGTERM on
constexpr double give_up_s = 10;     // a process stuck in the kernel outlasts SIGKILL

double monotonic_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

int leading_integer(std::string_view text) {
  int value = -1;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// Calls `visit(directory, name, number)` for each entry that is a number. opendir would allocate.
template <class Visit>
void for_each_numbered(const char* path, const Visit& visit) {
  const int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return;
  alignas(dirent64) std::array<char, 8192> entries{};
  for (long size = 0; (size = syscall(SYS_getdents64, directory, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      if (const int number = leading_integer(entry->d_name); number >= 0) {
        visit(directory, entry->d_name, number);
      }
      at += entry->d_reclen;
    }
  }
  close(directory);
}

/// Leaves only the log and the lifeline open, so that no lock or pipe of ensign's lives on here.
void arrange_descriptors(const SupervisedCommand& orders) {
  const int log = fcntl(orders.log, F_DUPFD, 10);
  const int lifeline = fcntl(orders.lifeline, F_DUPFD, 10);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  dup3(lifeline, lifeline_descriptor, O_CLOEXEC);
  for_each_numbered("/proc/self/fd", [](int listing, const char*, int descriptor) {
    if (descriptor > lifeline_descriptor && descriptor != listing) close(descriptor);
  });
}

[[noreturn]] void become_command(const SupervisedCommand& orders, int failures) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (chdir(orders.directory) == 0) execve(orders.arguments[0], orders.arguments, orders.environment);
  const int failure = errno;
  _exit(write(failures, &failure, sizeof failure) > 0 ? 127 : 126);
}

/// Returns the command's process id, or sets `start_error`.
pid_t start_command(const SupervisedCommand& orders, int& start_error) {
  std::array<int, 2> failures{};
  const pid_t command = pipe2(failures.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (command == 0) become_command(orders, failures[1]);
  if (command < 0) {
    start_error = errno;
    return command;
  }
  close(failures[1]);
  if (read(failures[0], &start_error, sizeof start_error) <= 0) start_error = 0;
  close(failures[0]);
  return command;
}

/// Signals the command's group, and the processes that left it and have fallen to this one as orphans.
void signal_tree(pid_t command, int number) {
  kill(-command, number);
  for_each_numbered("/proc", [&](int proc, const char* name, int process) {
    std::array<char, 512> bytes{};
    const int directory = openat(proc, name, O_RDONLY | O_DIRECTORY);
    const int file = openat(directory, "stat", O_RDONLY);
    const ssize_t size = read(file, bytes.data(), bytes.size());
    close(file);
    close(directory);
    const std::string_view line(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    const std::size_t name_end = line.rfind(')');  // "PID (NAME) S PARENT ..."
    if (name_end == std::string_view::npos || name_end + 4 >= line.size()) return;
    const bool is_child = leading_integer(line.substr(name_end + 4)) == getpid();
    if (is_child && getpgid(process) != command) kill(process, number);
  });
}

bool children_end_within(double seconds) {
  const double deadline = monotonic_seconds() + seconds;
  while (true) {
    const pid_t ended = waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return true;
    if (ended > 0) continue;
    if (monotonic_seconds() >= deadline) return false;
    poll(nullptr, 0, 5);
  }
}

void end_tree(pid_t command, bool ended_by_itself) {
  if (children_end_within(ended_by_itself ? lingering_s : 0)) return;
  signal_tree(command, SIGTERM);
  if (children_end_within(grace_s)) return;
  const double deadline = monotonic_seconds() + give_up_s;
  do {
    signal_tree(command, SIGKILL);
  } while (!children_end_within(0.02) && monotonic_seconds() < deadline);
}

/// Whether the command ended by itself, before its time limit or an order to stop.
bool watch(pid_t command, double deadline, SupervisorReport& report) {
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD);
  std::array<pollfd, 2> events{{{lifeline_descriptor, POLLIN, 0}, {signalfd(-1, &watched, 0), POLLIN, 0}}};
  while (true) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != command) continue;
      report.wait_status = status;
      return true;
    }
    const double left = deadline > 0 ? deadline - monotonic_seconds() : 1;
    report.timed_out = left <= 0;
    if (report.timed_out || events[0].revents != 0) {
      report.wait_status = SIGTERM;
      return false;
    }
    poll(events.data(), events.size(), static_cast<int>(1000 * std::min(left, 1.0)) + 1);
    signalfd_siginfo drained{};
    if (events[1].revents != 0 && read(events[1].fd, &drained, sizeof drained) < 0) events[1].fd = -1;
  }
}

}  // namespace

void supervise(const SupervisedCommand& orders) {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "member-watch");  // so that `killall -9 ensign` spares it
  std::signal(SIGCHLD, SIG_DFL);
  arrange_descriptors(orders);

  SupervisorReport report;
  const double started = monotonic_seconds();
  const pid_t command = start_command(orders, report.start_error);
  if (command > 0) {
    const bool ended_by_itself =
        watch(command, orders.timeout_s > 0 ? started + orders.timeout_s : 0, report);
    report.seconds = monotonic_seconds() - started;
    end_tree(command, ended_by_itself);
  }
  send(lifeline_descriptor, &report, sizeof report, MSG_NOSIGNAL);
  _exit(0);
}

}  // namespace ensign
