#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <regex>
#include <set>

#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "run/launcher.hpp"
#include "run/paths.hpp"
#include "run/slurm_task.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;
using SlurmClock = std::chrono::steady_clock;

constexpr auto shared_disk_delay = std::chrono::seconds(60);
constexpr std::size_t most_queued_tasks = 1000;

/// A task is known by its job's name, which unlike the job's number can be recorded before submitting.
/// So there is no moment at which a killed ensign loses a job.
struct Ticket {
  std::string job_name;
  std::string index;

  static Ticket from(const std::string& text) {
    return {text.substr(0, text.find(' ')), text.substr(text.find(' ') + 1)};
  }
};

struct QueueEntry {
  std::string job_number;
  std::string state;
};
using Queue = std::map<std::string, QueueEntry>;  // by index

/// For Slurm's commands on a job. Its name ends in @CLUSTER where it goes to another cluster.
Environment slurm_environment(const std::string& job_name) {
  Environment environment = inherited_environment();
  // From inside another job, that one's sizes and steps would pass for the members' own.
  const bool is_inside_job = environment.contains("SLURM_JOB_ID");
  std::erase_if(environment, [&](const auto& variable) {
    const std::string& name = variable.first;
    const bool reaches_slurm =
        name.starts_with("SLURM_CONF") || name == "SLURM_CLUSTERS" || name == "SLURM_JWT";
    return name.starts_with("SQUEUE_") ||
           (is_inside_job && !reaches_slurm && (name.starts_with("SLURM_") || name == "SRUN_CPUS_PER_TASK"));
  });
  if (const std::size_t at = job_name.find('@'); at != std::string::npos)
    environment["SLURM_CLUSTERS"] = join(split(job_name.substr(at + 1), '+'), ",");
  return environment;
}

std::string clusters_among(const std::vector<std::string>& options) {
  static const std::regex form(R"((?:^| )(?:--clusters?[= ]|-M ?)(\S+))");
  const std::string text = join(options, " ");
  std::smatch found;
  return std::regex_search(text, found, form) ? found[1].str() : "";
}

/// Slurm's default is 1001.
std::size_t largest_array(const std::string& job_name) {
  static const std::regex form(R"(MaxArraySize\s*=\s*(\d{1,3})\b)");
  const Reply reply = ask({"scontrol", "show", "config"}, slurm_environment(job_name));
  std::smatch found;
  return reply.succeeded && std::regex_search(reply.text, found, form) ? std::max(std::stoul(found[1]), 1UL)
                                                                       : most_queued_tasks;
}

/// Nothing when the controller doesn't answer.
std::optional<Queue> list_queue(const std::string& job_name) {
  const Reply reply = ask(
      {"squeue", "--noheader", "--all", "--array", "--states=all", "--name=" + job_name, "--format=%K|%F|%T"},
      slurm_environment(job_name));
  if (!reply.succeeded) return {};
  Queue queue;
  for (const std::string& line : split(reply.text, '\n')) {
    const std::vector<std::string> fields = split(trimmed(line), '|');
    if (fields.size() == 3) queue[fields[0]] = {fields[1], fields[2]};
  }
  return queue;
}

std::string unique_job_name(const Build& build) {
  const std::string moment =
      fmt::format("{} {}", getpid(), std::chrono::system_clock::now().time_since_epoch().count());
  const std::string clusters =
      join(split(clusters_among(build.slurm.options), ','), "+");  // a comma would part two names
  return fmt::format("ensign-{}-{}{}{}", safe_name(build.name),
                     format_checksum(checksum(moment)).substr(0, 10), clusters.empty() ? "" : "@", clusters);
}

class SlurmLauncher : public Launcher {
 public:
  SlurmLauncher(const RunSetup& setup, const Build& build, fs::path directory)
      : build_(build), request_(build.slurm), directory_(std::move(directory)) {
    if (!request_.throttle) request_.throttle = build.jobs ? build.jobs : setup.jobs;
  }

  ~SlurmLauncher() override {
    try {
      for (const std::string& name : job_names()) ask({"scancel", "--name=" + name}, slurm_environment(name));
    } catch (const std::exception& failure) {
      std::fprintf(stderr, "Slurm jobs may still be running: %s\n", failure.what());
    }
  }

  [[nodiscard]] std::optional<Slot> free_slot() const override {
    if (unsubmitted_ == largest_array_ || (unsubmitted_ == 0 && tasks_.size() >= most_queued_tasks))
      return {};
    return Slot{"0", fmt::format("{} {}", next_name_, unsubmitted_)};
  }

  void launch(std::size_t member, const Recipe& recipe) override {
    const Ticket ticket{next_name_, std::to_string(unsubmitted_++)};
    write_file(directory_ / next_name_ / (ticket.index + ".sh"), slurm_task_script(recipe));
    tasks_.push_back({member, ticket, recipe.command.directory});
  }

  void reattach(std::size_t member, const std::string& ticket, const fs::path& directory) override {
    tasks_.push_back({member, Ticket::from(ticket), directory});
  }

  void withdraw_queued() override {
    withdrawn_ = true;
    for (const std::string& name : job_names())
      ask({"scancel", "--state=PENDING", "--name=" + name}, slurm_environment(name));
  }

  std::vector<Ending> wait() override {
    if (unsubmitted_ > 0) submit();
    poll(nullptr, 0, 200);
    // The controller is shared: the longer the job, the less often it is asked.
    const auto now = SlurmClock::now();
    const auto pause = std::min<SlurmClock::duration>((now - began_) / 20, std::chrono::seconds(30));
    std::vector<Ending> endings;
    if (now - asked_ < pause) return endings;
    asked_ = now;
    for (const std::string& name : job_names()) collect(name, endings);
    return endings;
  }

  [[nodiscard]] bool busy() const override { return !tasks_.empty(); }

 private:
  struct Task {
    std::size_t member = 0;
    Ticket ticket;
    fs::path directory;
    std::optional<SlurmClock::time_point> completed;
  };

  [[nodiscard]] std::set<std::string> job_names() const {
    std::set<std::string> names;
    for (const Task& task : tasks_) names.insert(task.ticket.job_name);
    return names;
  }

  void submit() {
    const fs::path scripts = directory_ / next_name_;
    write_file(scripts / "array.sh", "#!/bin/sh\nexec sh \"./$SLURM_ARRAY_TASK_ID.sh\"\n");
    std::vector<std::string> arguments{"sbatch", "--export=ALL"};
    for (const auto& [name, value] : request_.resources)
      arguments.push_back(fmt::format("--{}={}", name, value));
    arguments.insert(arguments.end(), request_.options.begin(), request_.options.end());
    const std::string throttle = request_.throttle ? fmt::format("%{}", *request_.throttle) : "";
    // A requeued task would start again in a directory that is no longer clean.
    arguments.insert(
        arguments.end(),
        {"--no-requeue", "--job-name=" + next_name_, "--chdir=" + scripts.string(), "--output=%a.out",
         fmt::format("--array=0-{}{}", unsubmitted_ - 1, throttle), scripts / "array.sh"});
    if (const Reply reply = ask(arguments, slurm_environment(next_name_)); !reply.succeeded) {
      reject(fmt::format("build '{}'", build_.name),
             fmt::format("Slurm did not take the job ({})", join(split(trimmed(reply.text), '\n'), "; ")),
             "Check the config's slurm table, and that sbatch works here");
    }
    next_name_ = unique_job_name(build_);
    unsubmitted_ = 0;
  }

  /// A shared disk may show a task's files some time after Slurm has seen it end.
  static bool awaits_result(Task& task, const std::string& state) {
    if (state != "COMPLETED" || slurm_task_left_result(task.directory)) return false;
    if (!task.completed) task.completed = SlurmClock::now();
    return SlurmClock::now() - *task.completed < shared_disk_delay;
  }

  void collect(const std::string& job_name, std::vector<Ending>& endings) {
    std::optional<Queue> queue = list_queue(job_name);
    if (!queue && answered_) std::fputs("\nSlurm does not answer squeue; waiting for it\n", stderr);
    answered_ = queue.has_value();
    if (!queue) return;
    std::vector<Task> left;
    for (Task& task : tasks_) {
      const std::string& state = (*queue)[task.ticket.index].state;
      const bool over = task.ticket.job_name == job_name && (state.empty() || is_final_slurm_state(state));
      if (!over || awaits_result(task, state)) {
        left.push_back(task);
        continue;
      }
      const fs::path messages = directory_ / job_name / (task.ticket.index + ".out");
      Ending ending = slurm_task_ending(state, task.directory, messages);
      ending.member = task.member;
      if (withdrawn_ && ending.state == Outcome::State::lost) ending.state = Outcome::State::not_started;
      endings.push_back(std::move(ending));
    }
    tasks_ = std::move(left);
    std::error_code ignored;
    if (!job_names().contains(job_name)) fs::remove_all(directory_ / job_name, ignored);
  }

  const Build& build_;
  SlurmRequest request_;
  fs::path directory_;
  std::vector<Task> tasks_;
  std::string next_name_ = unique_job_name(build_);
  std::size_t largest_array_ = largest_array(next_name_);
  std::size_t unsubmitted_ = 0;
  bool withdrawn_ = false;
  bool answered_ = true;
  SlurmClock::time_point began_ = SlurmClock::now();
  SlurmClock::time_point asked_ = began_;
};

}  // namespace

std::unique_ptr<Launcher> slurm_launcher(const RunSetup& setup, const Build& build,
                                         const fs::path& directory) {
  return std::make_unique<SlurmLauncher>(setup, build, directory);
}

void cancel_slurm_job(const std::string& ticket) {
  const Ticket task = Ticket::from(ticket);
  const QueueEntry entry = list_queue(task.job_name).value_or(Queue{})[task.index];
  if (entry.state.empty() || is_final_slurm_state(entry.state)) return;
  ask({"scancel", fmt::format("{}_{}", entry.job_number, task.index)}, slurm_environment(task.job_name));
}

}  // namespace ensign
