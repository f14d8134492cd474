#pragma once

#include <optional>
#include <string>
#include <vector>

#include "consistency/reference.hpp"
#include "ensign/test_setup.hpp"
#include "features/ensemble.hpp"
#include "io/netcdf_file.hpp"

// PyCECT's summary and results files, which hold one global mean per variable and run.
namespace ensign {

bool is_pycect_summary(const NetcdfFile& file);
Reference read_pycect_summary(const NetcdfFile& file, const std::string& name);

/// The set-up with each PyCECT exclude list, an entry that ends in .json, replaced by the names in it.
FeatureSetup with_exclude_lists(FeatureSetup setup);

/// The runs of a results file or a summary; absent where the path is anything else.
std::optional<std::vector<Reduction>> read_pycect_runs(const std::string& path);

}  // namespace ensign
