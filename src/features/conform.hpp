#pragma once

#include <string>
#include <vector>

#include "features/ensemble.hpp"

namespace ensign {

/// The run with its features in the order of `expected`, which messages call `against`. Rejects another
/// output time, grid or unit, and a missing variable. A changed mask becomes a fault of the run.
Run conform(const Reduction& reduction, const Layout& expected, const std::string& against);

/// The variables of `layout` that `expected` lacks.
std::vector<std::string> extra_variables(const Layout& layout, const Layout& expected);

/// Adds a reference member; the first sets the layout. Rejects one that is faulty or unlike the first.
void add_member(Ensemble& ensemble, const Reduction& member);

}  // namespace ensign
