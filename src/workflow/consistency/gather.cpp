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

Dataset open_run(const std::string& path, const OpenOptions& options) {
  try {
    return open_dataset({path}, options);
  } catch (const Error& error) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(path, ignored) ||
        std::string_view(error.what()).find("duplicate") == std::string_view::npos)
      throw;
    throw Error(
        fmt::format("{} A directory counts as one run: if its files are several runs, give them as {}.",
                    error.what(), (std::filesystem::path(path) / "*").string()));
  }
}

std::vector<Reduction> reduce_path(const std::string& path, const OpenOptions& options,
                                   const Selection& selection) {
  if (auto runs = read_pycect_runs(path)) return std::move(*runs);
  const auto outputs = runs_of(open_run(path, options));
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
