#include "run/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "core/error.hpp"
#include "core/text.hpp"
#include "run/supervisor.hpp"

namespace ensign {
namespace {

constexpr int moment_ms = 200;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t at = 0; at < texts.size(); ++at) pointers[at] = texts[at].data();
  return pointers;
}

[[noreturn]] void reject_start(const std::string& program, int error) {
  const char* remedy = "Check the file, and the limits on memory and processes";
  if (error == ENOENT)
    remedy = "Check its #! line: the interpreter must exist, and the line must not end in CRLF";
  if (error == ENOEXEC) remedy = "Give a script a #! line, or build the program for this machine";
  reject(program, fmt::format("cannot be started ({})", std::generic_category().message(error)), remedy);
}

}  // namespace

Environment inherited_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::string Exit::description() const {
  if (timed_out) return fmt::format("was stopped at its time limit, after {:.1f} s", seconds);
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor create_log(const std::filesystem::path& path) {
  Descriptor log(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666));
  if (log.number() < 0) {
    reject(path.string(), fmt::format("cannot be written ({})", std::generic_category().message(errno)),
           "Check its permissions and the free space");
  }
  return log;
}

Process::Process(const Command& command, const Descriptor& log) : program_(command.arguments.at(0)) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> settings;
  for (const auto& [name, value] : command.environment) settings.push_back(fmt::format("{}={}", name, value));
  const std::vector<char*> argument_pointers = pointers_to(arguments);
  const std::vector<char*> setting_pointers = pointers_to(settings);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) reject_start(program_, errno);
  lifeline_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);

  std::fflush(stdout);  // ThreadSanitizer flushes at _exit, and the copy of this buffer would reach the log
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  supervisor_ = fork();
  if (supervisor_ == 0) {
    supervise({argument_pointers.data(), setting_pointers.data(), command.directory.c_str(), log.number(),
               far_end.number(), command.timeout_s.value_or(0)});
  }
  const int failure = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (supervisor_ < 0) reject_start(program_, failure);
}

Process::~Process() {
  stop();
  if (supervisor_ > 0) TEMP_FAILURE_RETRY(waitpid(supervisor_, nullptr, 0));
}

void Process::stop() {
  shutdown(lifeline_.number(), SHUT_WR);
}

Exit Process::wait() {
  SupervisorReport report;
  const ssize_t size = TEMP_FAILURE_RETRY(recv(lifeline_.number(), &report, sizeof report, MSG_WAITALL));
  TEMP_FAILURE_RETRY(waitpid(supervisor_, nullptr, 0));
  supervisor_ = -1;
  if (size != sizeof report) {
    reject(program_, "the process that watched over it was killed", "Run the same command again");
  }
  if (report.start_error != 0) reject_start(program_, report.start_error);
  const int status = report.wait_status;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          report.timed_out, report.seconds};
}

std::vector<std::size_t> Process::ended(const std::vector<const Process*>& processes) {
  std::vector<pollfd> events(processes.size());
  for (std::size_t at = 0; at < events.size(); ++at)
    events[at] = {processes[at]->lifeline_.number(), POLLIN, 0};
  poll(events.data(), events.size(), moment_ms);
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < events.size(); ++at) {
    if (events[at].revents != 0) positions.push_back(at);
  }
  return positions;
}

Reply ask(std::vector<std::string> arguments, const Environment& environment,
          std::optional<double> timeout_s) {
  const auto path = environment.find("PATH");
  const std::string name = arguments.at(0);
  arguments[0] = find_on_path(name, path == environment.end() ? "/usr/bin:/bin" : path->second);
  if (arguments[0].empty()) return {false, name + " is not on the PATH"};

  const Descriptor log(memfd_create("reply", MFD_CLOEXEC));
  Reply reply{Process({arguments, ".", environment, timeout_s}, log).wait().succeeded()};
  std::array<char, 4096> block{};
  for (ssize_t size = 0;
       (size = pread(log.number(), block.data(), block.size(), static_cast<off_t>(reply.text.size()))) > 0;) {
    reply.text.append(block.data(), static_cast<std::size_t>(size));
  }
  return reply;
}

bool is_executable(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::filesystem::path find_on_path(const std::string& name, const std::string& directories) {
  for (const std::string& directory : split(directories, ':')) {
    const std::filesystem::path candidate = std::filesystem::path(directory) / name;
    if (is_executable(candidate)) return std::filesystem::absolute(candidate);
  }
  return {};
}

}  // namespace ensign
