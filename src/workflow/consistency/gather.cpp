#include "workflow/consistency/gather.hpp"

#include <algorithm>

#include "compute/parallel.hpp"
#include "compute/ranks.hpp"
#include "core/error.hpp"
#include "features/packing.hpp"
#include "features/pycect.hpp"

namespace ensign {
namespace {

/// With fewer tasks than threads, the threads do better inside each task.
Threading threading_for(std::size_t tasks) {
  return tasks >= static_cast<std::size_t>(thread_count()) ? Threading::across_tasks
                                                           : Threading::within_tasks;
}

std::string with_directory_hint(const std::string& message, const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored) || message.find("duplicate") == std::string::npos)
    return message;
  return fmt::format("{} A directory counts as one run: if its files are several runs, give them as {}.",
                     message, (path / "*").string());
}

/// PyCECT's files and our references list their variables' names, and model output does not.
bool lists_names(const Dataset& dataset) {
  return std::any_of(dataset.omitted.begin(), dataset.omitted.end(), [](const Omission& omission) {
    return omission.name == "vars" || omission.name == "feature_name";
  });
}

std::vector<Reduction> reduce_path(const std::string& path, const OpenOptions& options,
                                   const Selection& selection) {
  // Model output comes first, since opening a file twice would cost a tenth of the whole job.
  std::optional<Dataset> dataset;
  std::string problem;
  try {
    dataset = open_dataset({path}, options);
  } catch (const Error& error) {
    problem = error.what();
  }
  if (!dataset || lists_names(*dataset)) {
    if (auto runs = read_pycect_runs(path)) return std::move(*runs);
  }
  if (!dataset) throw Error(with_directory_hint(problem, path));
  const auto outputs = runs_of(std::move(*dataset));
  std::vector<Reduction> reductions(outputs.size());
  parallel_for(outputs.size(),
               [&](std::size_t index) { reductions[index] = reduce(outputs[index], selection); });
  return reductions;
}

}  // namespace

void reduce_runs(const std::vector<std::string>& paths, const OpenOptions& options,
                 const Selection& selection, const std::function<void(const Reduction&)>& take) {
  // Ranks may differ in their threads, and must agree on this.
  const auto ranks = static_cast<std::size_t>(rank_count());
  const std::size_t batch = std::max<std::size_t>(256, 4 * ranks);
  for (std::size_t first = 0; first < paths.size(); first += batch) {
    const std::size_t count = std::min(batch, paths.size() - first);
    const auto task = [&](std::size_t index) {
      return pack_reductions(reduce_path(paths[first + index], options, selection));
    };
    for (const auto& bytes : share_tasks(count, task, threading_for(count / ranks))) {
      for (const auto& reduction : unpack_reductions(bytes)) take(reduction);
    }
  }
}

}  // namespace ensign
