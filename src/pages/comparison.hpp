#pragma once

#include <string>
#include <vector>

#include "cells/findings.hpp"
#include "report/figures.hpp"

namespace ensign {

Report describe_comparison(const Comparison& comparison, const CompareOptions& options,
                           const CellFindings& findings, const std::vector<MapPlot>& maps,
                           const std::string& device);

}  // namespace ensign
