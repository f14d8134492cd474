#pragma once

#include <string>
#include <vector>

#include "report/figures.hpp"
#include "workflow/compare/findings.hpp"

namespace ensign {

Report describe_comparison(const Comparison& comparison, const CompareOptions& options,
                           const CellFindings& findings, const std::vector<MapPlot>& maps,
                           const std::string& device);

}  // namespace ensign
