// A program with ensign's frame, whose jobs share work and fail where they are told to.
#include <cstdlib>

#include "cli/program.hpp"
#include "compute/ranks.hpp"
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

Report share(const Script& script) {
  if (script.fail_before == rank_index()) reject("before", "told to", "Don't");
  const auto results =
      share_tasks(script.tasks + (script.extra_task_on == rank_index() ? 1 : 0), [&](std::size_t task) {
        if (std::ranges::count(script.failing_tasks, task) > 0)
          reject(fmt::format("task {}", task), "told to", "Don't");
        return packed(std::string(script.padding * task, static_cast<char>(task)), task * task, rank_index());
      });
  if (script.fail_after == rank_index()) reject("after", "told to", "Don't");

  std::vector<std::string> words;
  for (std::string_view bytes : results) {
    const std::size_t task = words.size();
    ensure(unpack<std::string>(bytes) == std::string(script.padding * task, static_cast<char>(task)),
           "bytes arrive");
    const auto square = unpack<std::size_t>(bytes);
    words.push_back(fmt::format("{}@{}", square, unpack<int>(bytes)));
  }
  return summarised(Verdict::pass, "[" + join(words, " ") + "]");
}

Report alone() {
  const bool inherits = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMIX_RANK") != nullptr;
  const std::size_t done = share_tasks(3, [](std::size_t) { return Bytes(); }).size();
  return summarised(Verdict::fail, fmt::format("{} tasks on {} rank; launcher's variables: {}", done,
                                               rank_count(), inherits));
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<cli::Command> commands(2);
  cli::Command& shared = commands[0] = {.name = "share", .shares_work = true};
  Script& script = shared.options<Script>();
  shared.option("--tasks N", script.tasks, "");
  shared.option("--padding N", script.padding, "");
  shared.option("--failing-tasks N", script.failing_tasks, "");
  shared.option("--fail-before RANK", script.fail_before, "");
  shared.option("--fail-after RANK", script.fail_after, "");
  shared.option("--extra-task-on RANK", script.extra_task_on, "");
  shared.run = [&script] { return share(script); };
  commands[1] = {.name = "alone", .run = alone};
  return cli::run_program(std::move(commands), {argv + 1, argv + argc});
}
