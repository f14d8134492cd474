#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "run/fingerprint.hpp"
#include "run/launcher.hpp"
#include "run/record.hpp"
#include "run/runner.hpp"

namespace ensign {

/// What the members of a batch share.
struct BatchContext {
  const RunSetup& setup;
  const Build& build;
  const Batch& batch;
  std::filesystem::path directory;
  std::string job;
  Fingerprinter fingerprinter;
  std::string commit;
};

/// One member's directory and record: whether its result still holds, and what an attempt at it came to.
class MemberRun {
 public:
  /// Rejects a member that could not be started, before any other is.
  MemberRun(BatchContext& context, const Member& member);

  /// The result of an earlier run, if nothing that the config declares has changed.
  std::optional<Outcome> reuse();
  /// Which job began the latest attempt.
  [[nodiscard]] const std::string& job() const { return record_.job; }
  /// Makes an earlier job's result this job's.
  void adopt();
  /// What has changed since the member last finished, if anything.
  [[nodiscard]] std::string change() const;
  /// The ticket of a job that an earlier ensign left in a queue, if it is still the job that is wanted.
  [[nodiscard]] std::string pending_ticket() const;
  [[nodiscard]] std::filesystem::path directory() const;
  /// For messages: "member 7".
  [[nodiscard]] std::string label() const;

  /// Sets up a clean directory, and records the attempt.
  Recipe begin(const Slot& slot);
  /// Collects, reduces and records the output, or says what went wrong.
  Outcome end(const Ending& ending);
  /// Keeps the log of a failed attempt, before the next.
  void prepare_retry(const std::string& how);
  /// Makes the next batch run the member again.
  void forget();
  [[nodiscard]] std::size_t retries() const { return earlier_failures_.size(); }

 private:
  [[nodiscard]] std::filesystem::path record_file(const char* extension) const;
  [[nodiscard]] Fingerprint output_stamps() const;
  [[nodiscard]] Outcome outcome(Outcome::State state) const;
  [[nodiscard]] std::optional<std::string> kept_reduction() const;
  [[nodiscard]] double run_time() const;
  [[nodiscard]] std::string advice(Outcome::State state) const;
  Outcome fail(Outcome::State state, const std::string& how);
  void note_provenance(const Provenance& host);
  [[nodiscard]] std::string reduce() const;
  void save_finished(const std::string& reduced);
  void delete_fields() const;

  BatchContext& context_;
  const Member& member_;
  Record record_;
  Recipe recipe_;  // with a stand-in for the directory and the GPU, which change no result
  Fingerprint fingerprint_;
  std::vector<std::string> earlier_failures_;
};

}  // namespace ensign
