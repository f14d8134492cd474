#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "features/reference.hpp"
#include "scoring/sums.hpp"
#include "workflow/gate/workbench.hpp"

// The life of a config's reference file: made once, grown on request, replaced only with a reason.
namespace ensign {

struct Accepted {
  Reference reference;
  std::optional<Scores> scores;  // of the reference build, when it was accepted
  std::size_t members_run = 0;
  bool written = false;
};

struct AcceptedRequest {
  bool frozen = false;
  std::optional<std::size_t> members;  // to grow an existing file to, or to make a new one with
  std::optional<std::string> replace_because;
};

/// Rejects a file that was made with another initial state or perturbation than the config's.
Accepted obtain_reference(Workbench& bench, const AcceptedRequest& request);

/// Runs an ensemble of the reference build, without touching the file.
Accepted run_ensemble(Workbench& bench, const std::string& batch, std::size_t members, double amplitude);

/// Runs the build with the first member's seed. Absent for a reference without seeds or checksums.
std::optional<FinishedRun> run_twin(Workbench& bench, const Build& build, const Reference& reference);

/// Seeds for the batch "test", "confirm" or "yardstick": none is the reference's, or another batch's.
std::vector<std::int32_t> candidate_seeds(const Config& config, const Reference& reference,
                                          const std::string& batch);

/// The tolerance rule's run, repeated only for its timings.
RunRequest unperturbed_request(std::size_t runs = 1);

}  // namespace ensign
