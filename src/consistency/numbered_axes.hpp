#pragma once

#include <optional>
#include "features/ensemble.hpp"

namespace ensign {

/// A recorder numbers its steps and levels, where files give dates and pressures. If only one of the two
/// layouts is a recorder's and their counts agree, this gives the run with the other's times and levels,
/// paired in order. Otherwise it is absent.
std::optional<Reduction> with_axes_of(const Layout& expected, const Reduction& reduction);

}  // namespace ensign
