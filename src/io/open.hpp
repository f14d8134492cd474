#pragma once

#include <string>
#include <vector>

#include "data/dataset.hpp"

namespace ensign {

/// Opens files, Zarr stores, directories, globs or URLs as one dataset, joined by time, variable and
/// level. Reads no field yet.
Dataset open_dataset(const std::vector<std::string>& paths, const OpenOptions& options = {});

/// A command's RUN arguments, with each match of a quoted glob as one of its own.
std::vector<std::string> run_paths(const std::vector<std::string>& arguments);

}  // namespace ensign
