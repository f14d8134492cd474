#include "mpi/launcher.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <vector>

#include "core/text.hpp"

namespace ensign {
namespace {

std::optional<int> first_number_among(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* text = std::getenv(variable);
    const auto number = parse_number(text == nullptr ? "" : text);
    if (number && *number >= 0 && *number < 1e9) return static_cast<int>(*number);
  }
  return {};
}

bool is_set_by_launcher(std::string_view variable) {
  const auto starts = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes,
                               [&](std::string_view prefix) { return variable.starts_with(prefix); });
  };
  if (starts({"OMPI_MCA_ess", "OMPI_MCA_orte_", "OMPI_MCA_pmix", "OMPI_MCA_initial_wdir"})) return true;
  // The rest of these are the user's settings.
  return starts({"OMPI_", "PMI_", "PMIX_"}) && !starts({"OMPI_MCA_", "OMPI_ALLOW_"});
}

}  // namespace

MpiLaunch find_launch() {
  const char* choice = std::getenv("ENSIGN_MPI");
  if (choice != nullptr && std::string_view(choice) == "off") return {};
  const auto mpi_rank = first_number_among({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"});
  // A batch script has SLURM_NTASKS too, but only srun sets the step's.
  const auto processes = first_number_among({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  // PMIx alone doesn't say how many there are.
  return {std::max(1, processes.value_or(mpi_rank ? 2 : 1)),
          mpi_rank.value_or(first_number_among({"SLURM_PROCID"}).value_or(0)), mpi_rank.has_value()};
}

void forget_launch() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (is_set_by_launcher(setting)) names.emplace_back(setting.substr(0, setting.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

std::string allowed_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return {reinterpret_cast<const char*>(&cores), sizeof cores};
}

}  // namespace ensign
