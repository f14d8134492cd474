#include "cli/program.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "cli/help.hpp"
#include "cli/outputs.hpp"
#include "cli/parser.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "ensign/threads.hpp"
#include "mpi/session.hpp"
#include "report/characters.hpp"
#include "report/formats.hpp"

namespace ensign::cli {
namespace {

constexpr unsigned most_threads = 4096;

void make_write_failures_visible() {
  // Otherwise the next file opened would take a closed stream's place, and receive its text.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  // A handler, as the models that ensign starts would inherit SIG_IGN.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int /*signal*/) {});
}

bool streams_are_joined() {
  struct stat out {};
  struct stat err {};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 && out.st_dev == err.st_dev &&
         out.st_ino == err.st_ino;
}

void complain(const char* kind, const std::string& message) {
  std::fputs(fmt::format("ensign: {}: {}\n", kind, printable(message)).c_str(), stderr);
}

/// Tells the user's errors from ensign's own.
std::string describe_current_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return error.what();
  } catch (const std::filesystem::filesystem_error& error) {
    return fmt::format("{}: {}. Check the path, its permissions and the free space.", error.path1().string(),
                       error.code().message());
  } catch (const std::bad_alloc&) {
    return "Out of memory. Use fewer threads or variables, or a node with more memory.";
  } catch (const std::exception& error) {
    return fmt::format("Internal error: {}. This is a bug in ensign; please report it with the command line.",
                       error.what());
  }
}

Command& find_command(std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string> names;
  for (Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  if (name.starts_with('-')) reject(name, "options go after the command", "See 'ensign --help'");
  reject(name, "there is no such command", suggest(name, names));
}

bool is_help(const std::string& word) {
  return word == "--help" || word == "-h";
}

/// The text that the arguments ask for in place of a job, if any.
std::optional<std::string> information(std::vector<Command>& commands,
                                       const std::vector<std::string>& arguments) {
  const std::string& first = arguments.front();
  if (first == "--version") return fmt::format("ensign {}\n", version());
  if (first == "--completion") return bash_completion(commands);
  if (first == "help" && arguments.size() > 1) return command_help(find_command(commands, arguments[1]));
  if (first == "help" || is_help(first)) return program_help(commands);
  if (std::none_of(arguments.begin(), arguments.end(), is_help)) return {};
  return command_help(find_command(commands, first));
}

void use_threads(unsigned threads) {
  if (threads > most_threads) {
    reject("--threads", fmt::format("{} is too many", threads), fmt::format("Give at most {}", most_threads));
  }
  set_threads(static_cast<int>(threads));
}

/// Only the root's verdict counts.
Verdict run_command(const Command& command, const std::vector<std::string>& arguments, const Outputs& outputs,
                    const RankSession& ranks) {
  if (!ranks.warning().empty()) complain("warning", ranks.warning());
  if (ranks.is_root()) {
    outputs.reserve(error_report(arguments, "ensign is still running, or was stopped before it finished."));
  }
  std::optional<Report> report;
  ranks.run(command.run_shared != nullptr, [&](const Comm& comm) {
    report = with_arguments(command.run_shared ? command.run_shared(comm) : command.run(), arguments);
  });
  if (!ranks.is_root()) return Verdict::error;

  outputs.write(*report);
  if (report->verdict() == Verdict::error && !streams_are_joined())
    complain("could not judge", report->summary());
  return report->verdict();
}

}  // namespace

int run_program(std::vector<Command> commands, const std::vector<std::string>& arguments) {
  make_write_failures_visible();
  unsigned threads = 0;
  for (Command& command : commands) {
    declare_outputs(command);
    command.option("--threads N", threads, "Threads to use (default: one per core)");
  }
  if (arguments.empty()) {
    std::fputs(program_help(commands).c_str(), stderr);
    return static_cast<int>(Verdict::error);
  }

  const Outputs outputs(arguments);
  RankSession ranks;
  RankSession::Ending ending{static_cast<int>(Verdict::error)};
  try {
    if (const auto text = information(commands, arguments)) {
      print_out(*text);
      return 0;
    }
    ranks.start(arguments);
    const Command& command = find_command(commands, arguments.front());
    parse_arguments(command, {arguments.begin() + 1, arguments.end()});
    use_threads(threads);
    ending.status = static_cast<int>(run_command(command, arguments, outputs, ranks));
  } catch (const StoppedByOtherRank&) {
    ending.stopped = true;
  } catch (const std::exception&) {
    ending.error = describe_current_exception();
  }
  ending = ranks.agree(ending);
  if (!ending.error.empty() && ranks.is_root()) {
    complain("error", ending.error);
    outputs.write_error(error_report(arguments, ending.error));
  }
  return ending.status;
}

}  // namespace ensign::cli
