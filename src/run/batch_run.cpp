#include "run/batch_run.hpp"

#include <fmt/core.h>

#include <deque>
#include <set>
#include <utility>

#include "run/interrupt.hpp"
#include "run/launcher.hpp"
#include "run/member_run.hpp"
#include "run/paths.hpp"
#include "run/progress.hpp"

namespace ensign {
namespace {

/// One thread does everything, so that no process is forked while another thread has a file open.
class BatchRun {
 public:
  BatchRun(const RunSetup& setup, const Build& build, const Batch& batch)
      : context_{setup, build, batch, setup.work_directory / safe_name(build.name) / safe_name(batch.name),
                 Fingerprinter(setup, build)},
        outcomes_(batch.members.size()) {
    members_.reserve(batch.members.size());
    for (const Member& member : batch.members) members_.emplace_back(context_, member);
  }

  std::vector<Outcome> run() && {
    const Build& build = context_.build;
    const std::string change = reuse_results();
    Progress progress(fmt::format("{} {}", build.name, context_.batch.name), members_.size(),
                      members_.size() - waiting_.size());
    if (waiting_.empty()) return std::move(outcomes_);
    if (!change.empty()) progress.say(fmt::format("earlier results are out of date: {} has changed", change));

    context_.commit = commit_of(context_.setup.config_directory / build.source);
    const std::unique_ptr<Launcher> launcher =
        build.on_slurm ? slurm_launcher(context_.setup, build, context_.directory / ".slurm")
                       : local_launcher(context_.setup, build);
    reattach(*launcher, progress);
    launch_waiting(*launcher);
    while (launcher->busy()) {
      progress.refresh();
      const std::vector<Ending> endings = launcher->wait();
      for (const Ending& ending : endings) conclude(ending, *launcher, progress);
      stop_if_interrupted();
      launch_waiting(*launcher);
    }
    return std::move(outcomes_);
  }

 private:
  /// Returns the first change that made a result useless.
  std::string reuse_results() {
    std::string change;
    for (std::size_t index = 0; index < members_.size(); ++index) {
      stop_if_interrupted();
      if (std::optional<Outcome> kept = members_[index].reuse()) {
        accept(index, std::move(*kept));
      } else {
        waiting_.push_back(index);
        if (change.empty()) change = members_[index].change();
      }
    }
    return change;
  }

  void reattach(Launcher& launcher, Progress& progress) {
    for (const std::size_t index : waiting_) {
      const std::string ticket = members_[index].pending_ticket();
      if (ticket.empty()) continue;
      launcher.reattach(index, ticket, members_[index].directory());
      reattached_.insert(index);
    }
    std::erase_if(waiting_, [&](std::size_t index) { return reattached_.contains(index); });
    if (!reattached_.empty()) progress.say(fmt::format("reattaching to {} in Slurm", reattached_.size()));
  }

  void launch_waiting(Launcher& launcher) {
    while (!waiting_.empty() && !failed_) {
      stop_if_interrupted();
      const std::optional<Slot> slot = launcher.free_slot();
      if (!slot) return;
      launcher.launch(waiting_.front(), members_[waiting_.front()].begin(*slot));
      waiting_.pop_front();
    }
  }

  void conclude(const Ending& ending, Launcher& launcher, Progress& progress) {
    using State = Outcome::State;
    const std::size_t index = ending.member;
    // A signal to a whole job reaches its members too, and that is no crash of the model's.
    if (ending.state != State::finished) stop_if_interrupted();
    // An earlier ensign's job that was cancelled, or never submitted, is no attempt of this one's.
    if (reattached_.erase(index) > 0 && ending.state == State::lost) return waiting_.push_back(index);

    MemberRun& member = members_[index];
    Outcome outcome = member.end(ending);
    if (outcome.state == State::finished) {
      progress.count_finished();
      return accept(index, std::move(outcome));
    }
    if (!failed_ && member.retries() < context_.build.retries) {
      const std::string how = ending.state == State::finished ? "wrote no usable output" : ending.how;
      member.prepare_retry(how);
      progress.say(fmt::format("{} {}; retry {} of {}", member.label(), how, member.retries(),
                               context_.build.retries));
      return waiting_.push_front(index);
    }
    outcomes_[index] = std::move(outcome);
    if (std::exchange(failed_, true)) return;
    launcher.withdraw_queued();
    progress.say(member.label() + " failed; no more members will start");
  }

  void accept(std::size_t index, Outcome outcome) {
    try {
      if (context_.batch.inspect) context_.batch.inspect(context_.batch.members[index], outcome);
    } catch (const Error&) {
      members_[index].forget();  // or a passing fault would be reused for ever
      throw;
    }
    outcomes_[index] = std::move(outcome);
  }

  BatchContext context_;
  std::vector<MemberRun> members_;
  std::vector<Outcome> outcomes_;
  std::deque<std::size_t> waiting_;
  std::set<std::size_t> reattached_;
  bool failed_ = false;
};

}  // namespace

std::vector<Outcome> run_batch(const RunSetup& setup, const Build& build, const Batch& batch) {
  if (batch.members.empty()) return {};
  return BatchRun(setup, build, batch).run();
}

}  // namespace ensign
