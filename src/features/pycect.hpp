#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "features/ensemble.hpp"
#include "features/reference.hpp"
#include "io/netcdf_file.hpp"

// PyCECT's summary and results files, which hold one global mean per variable and run.
namespace ensign {

bool is_pycect_summary(const NetcdfFile& file);
Reference read_pycect_summary(const NetcdfFile& file, const std::string& name);

/// The runs of a results file or a summary; absent where the path is anything else.
std::optional<std::vector<Reduction>> read_pycect_runs(const std::string& path);

}  // namespace ensign
