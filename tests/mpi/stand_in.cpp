// A program with ensign's frame, whose jobs share work and fail where they are told to.
#include <cstdlib>

#include "cli/program.hpp"
#include "compute/share_tasks.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/content.hpp"

namespace {

using namespace ensign;

struct Script {
  std::size_t tasks = 7;
  std::size_t padding = 0;
  std::vector<std::size_t> failing_tasks;
  std::optional<int> fail_before;
  std::optional<int> fail_after;
  std::optional<int> extra_task_on;
};

Report summarised(Verdict verdict, const std::string& summary) {
  return Report({.command = "stand-in", .verdict = verdict, .summary = summary});
}

struct Square {
  std::string padding;
  std::size_t value = 0;
  int rank = 0;

  void serialize(auto& archive) { archive(padding, value, rank); }
};

Report share(const Script& script, const Comm& comm) {
  if (script.fail_before == comm.rank()) reject("before", "told to", "Don't");
  const auto padding = [&](std::size_t task) {
    return std::string(script.padding * task, static_cast<char>(task));
  };
  const auto results =
      share_tasks(comm, script.tasks + (script.extra_task_on == comm.rank() ? 1 : 0), [&](std::size_t task) {
        if (std::ranges::count(script.failing_tasks, task) > 0)
          reject(fmt::format("task {}", task), "told to", "Don't");
        return Square{padding(task), task * task, comm.rank()};
      });
  if (script.fail_after == comm.rank()) reject("after", "told to", "Don't");

  std::vector<std::string> words;
  for (const Square& square : results) {
    ensure(square.padding == padding(words.size()), "bytes arrive");
    words.push_back(fmt::format("{}@{}", square.value, square.rank));
  }
  return summarised(Verdict::pass, "[" + join(words, " ") + "]");
}

Report alone() {
  const bool inherits = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMIX_RANK") != nullptr;
  return summarised(Verdict::fail, fmt::format("alone; launcher's variables: {}", inherits));
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<cli::Command> commands(2);
  cli::Command& shared = commands[0] = {.name = "share"};
  Script& script = shared.options<Script>();
  shared.option("--tasks N", script.tasks, "");
  shared.option("--padding N", script.padding, "");
  shared.option("--failing-tasks N", script.failing_tasks, "");
  shared.option("--fail-before RANK", script.fail_before, "");
  shared.option("--fail-after RANK", script.fail_after, "");
  shared.option("--extra-task-on RANK", script.extra_task_on, "");
  shared.run_shared = [&script](const Comm& comm) { return share(script, comm); };
  commands[1] = {.name = "alone", .run = alone};
  return cli::run_program(std::move(commands), {argv + 1, argv + argc});
}
