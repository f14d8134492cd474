#include "features/runs.hpp"

#include <utility>

#include "core/error.hpp"
#include "io/paths.hpp"

namespace ensign {

std::vector<std::string> run_paths(const std::vector<std::string>& arguments) {
  std::vector<std::string> paths;
  for (const auto& argument : arguments) {
    const auto found = is_url(argument) ? std::vector{argument} : expand_glob(argument);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

std::vector<RunOutput> runs_of(Dataset dataset) {
  const auto shared = std::make_shared<const Dataset>(std::move(dataset));
  const Variable* ensemble = nullptr;
  for (const auto& variable : shared->variables) {
    if (variable.members.empty()) continue;
    if (ensemble != nullptr && ensemble->members != variable.members) {
      reject(shared->name, fmt::format("{} and {} have different members", ensemble->name, variable.name),
             "Give each member as a run of its own");
    }
    ensemble = &variable;
  }
  if (ensemble == nullptr || ensemble->members.size() == 1) return {{shared->name, shared, 0}};
  std::vector<RunOutput> runs;
  for (std::size_t member = 0; member < ensemble->members.size(); ++member) {
    runs.push_back({fmt::format("{} member {}", shared->name, ensemble->members[member]), shared, member});
  }
  return runs;
}

std::vector<RunOutput> open_runs(const std::vector<std::string>& arguments, const OpenOptions& options) {
  std::vector<RunOutput> runs;
  for (const auto& path : run_paths(arguments)) {
    const auto found = runs_of(open_dataset({path}, options));
    runs.insert(runs.end(), found.begin(), found.end());
  }
  return runs;
}

}  // namespace ensign
