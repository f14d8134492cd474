#include "run/slurm_task.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "run/paths.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

constexpr const char* task_result = ".ensign-result";

// The trap keeps a model that Slurm stops, and that exits 0 on SIGTERM, from looking finished.
constexpr const char* task_template = R"sh(#!/bin/sh
trap 'exit 143' TERM
cd {directory} || exit
began=$(date +%s.%N)
env {settings} {command} >{log} 2>&1 </dev/null
status=$?
ended=$(date +%s.%N)
gpu() {{ all=$(nvidia-smi --query-gpu="$1" --format=csv,noheader 2>/dev/null) && echo "$all" | head -n 1; }}
{{
  echo "status=$status"
  echo "began=$began"
  echo "ended=$ended"
  echo "limit={limit}"
  echo "host=$(uname -n)"
  echo "system=$(uname -srm)"
  echo "CPU=$(sed -n 's/^model name[^:]*: *//p' /proc/cpuinfo | head -n 1)"
  echo "GPU=$(gpu name)"
  echo "driver=$(gpu driver_version)"
  env | grep -E '^(OMP_NUM_THREADS|CUDA_VISIBLE_DEVICES)='
  echo end
}} >{result}.part && mv {result}.part {result}
exit $status
)sh";

Environment read_task_result(const std::filesystem::path& directory) {
  Environment facts;
  if (!slurm_task_left_result(directory)) return facts;
  for (const std::string& line : split(read_text(directory / task_result), '\n')) {
    const std::size_t equals = line.find('=');
    if (equals < line.size() - 1 && !line.empty()) facts[line.substr(0, equals)] = line.substr(equals + 1);
  }
  return facts;
}

Ending ending_from(Environment facts) {
  const auto number = [&](const char* name) { return parse_number(facts[name]).value_or(-1); };
  const int status = static_cast<int>(number("status"));
  const int signal = status > 128 && status < 128 + 32 ? status - 128 : 0;
  Exit exit{signal == 0 ? status : 0, signal, false, number("ended") - number("began")};
  exit.timed_out = status != 0 && number("limit") > 0 && exit.seconds >= number("limit");

  for (const char* name : {"status", "began", "ended", "limit"}) facts.erase(name);
  facts["ensign"] = ENSIGN_VERSION;
  return {0, state_of(exit), exit.description(), exit.seconds, facts};
}

/// For a job that Slurm has forgotten: the state that its last words tell of.
std::string state_from_messages(const std::string& messages) {
  if (matches("*DUE TO TIME LIMIT*", messages)) return "TIMEOUT";
  if (matches("*DUE TO NODE FAILURE*", messages)) return "NODE_FAIL";
  if (matches("*DUE TO PREEMPTION*", messages)) return "PREEMPTED";
  if (matches("*oom?kill*", messages)) return "OUT_OF_MEMORY";
  return matches("*CANCELLED AT*", messages) ? "CANCELLED" : "";
}

}  // namespace

std::string slurm_task_script(const Recipe& recipe) {
  std::vector<std::string> settings{"PATH=" + recipe.command.environment.at("PATH")};
  for (const auto& [name, value] : recipe.settings) {
    // Slurm chooses each task's devices.
    if (name != "CUDA_VISIBLE_DEVICES" && name != "PATH")
      settings.push_back(fmt::format("{}={}", name, value));
  }
  // `timeout 0` sets no limit, and keeps env from taking a program whose path has an = for a setting.
  const double limit = recipe.command.timeout_s.value_or(0);
  const std::string command = fmt::format("timeout -k 5 {} {}", limit, shell_words(recipe.command.arguments));
  return fmt::format(fmt::runtime(task_template),
                     fmt::arg("directory", shell_words({recipe.command.directory})),
                     fmt::arg("settings", shell_words(settings)), fmt::arg("command", command),
                     fmt::arg("log", member_log), fmt::arg("limit", limit), fmt::arg("result", task_result));
}

bool slurm_task_left_result(const std::filesystem::path& directory) {
  std::error_code ignored;
  return std::filesystem::exists(directory / task_result, ignored);
}

bool is_final_slurm_state(const std::string& state) {
  constexpr std::array states{"COMPLETED", "FAILED",    "TIMEOUT",  "CANCELLED",    "NODE_FAIL",
                              "PREEMPTED", "BOOT_FAIL", "DEADLINE", "OUT_OF_MEMORY"};
  return std::find(states.begin(), states.end(), state) != states.end();
}

Ending slurm_task_ending(std::string state, const std::filesystem::path& directory,
                         const std::filesystem::path& messages) {
  using State = Outcome::State;
  const std::string said = tail_of(messages);
  if (state.empty()) state = state_from_messages(said);
  if (state == "TIMEOUT") return {0, State::timed_out, "was stopped by Slurm at the job's time limit"};
  if (state == "OUT_OF_MEMORY") return {0, State::crashed, "was stopped by Slurm for using too much memory"};
  if (state == "NODE_FAIL" || state == "BOOT_FAIL") {
    return {0, State::lost, fmt::format("was lost to a node failure (Slurm says {})", state)};
  }
  if (state == "CANCELLED" || state == "PREEMPTED" || state == "DEADLINE") {
    return {0, State::lost, fmt::format("was cancelled (Slurm says {})", state)};
  }
  const Environment facts = read_task_result(directory);
  if (facts.contains("status")) return ending_from(facts);
  return {0, State::lost,
          fmt::format("left no result ({}); the nodes must share the work directory",
                      said.empty() ? "Slurm says " + (state.empty() ? "nothing" : state) : said)};
}

}  // namespace ensign
