#include "gate/build_result.hpp"

#include <array>

namespace ensign {

void BuildResult::conclude(State outcome, const std::string& in_brief, const std::string& in_full) {
  if (outcome > state || why.empty()) {
    if (state == State::error) notes.push_back(reason);
    state = outcome;
    why = in_brief;
    reason = in_full;
  } else if (outcome == state) {
    if (state != State::pass) why += "; " + in_brief;
    reason += " " + in_full;
  } else if (outcome == State::error) {
    notes.push_back(in_full);
  }
}

void BuildResult::note_runs(const std::vector<FinishedRun>& runs, bool timed) {
  for (const FinishedRun& run : runs) {
    if (provenance.empty()) provenance = run.outcome.provenance;
    runs_reused += run.outcome.reused ? 1 : 0;
    if (timed) seconds.push_back(run.outcome.seconds);
  }
}

std::string state_name(BuildResult::State state) {
  return std::array{"skipped", "pass", "error", "fail"}.at(static_cast<std::size_t>(state));
}

std::string role_name(BuildRole role) {
  return std::array{"candidate", "canary", "yardstick"}.at(static_cast<std::size_t>(role));
}

}  // namespace ensign
