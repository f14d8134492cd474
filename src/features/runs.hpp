#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "io/dataset.hpp"

namespace ensign {

/// One run's output: a dataset, or one member of it.
struct RunOutput {
  std::string name;  // for messages
  std::shared_ptr<const Dataset> dataset;
  std::size_t member = 0;

  /// A variable without a member dimension belongs to every member.
  [[nodiscard]] Slice slice(const Variable& variable, std::size_t time, std::size_t level) const {
    return {time, level, variable.members.empty() ? 0 : member};
  }
};

/// A command's RUN arguments, with each match of a quoted glob as one of its own.
std::vector<std::string> run_paths(const std::vector<std::string>& arguments);

/// The dataset's members, or the dataset itself where it has no member dimension.
std::vector<RunOutput> runs_of(Dataset dataset);

/// Opens each RUN argument: a file, a store, or a directory with one run's files.
std::vector<RunOutput> open_runs(const std::vector<std::string>& arguments, const OpenOptions& options = {});

}  // namespace ensign
