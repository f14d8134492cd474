#pragma once

#include "scoring/evidence.hpp"

namespace ensign {

/// Widens each headline margin to what a perturbed rerun of the control would need in order to pass, were it
/// as noisy as it is and no worse on average. Rejects a rerun that differs from the control by more than
/// noise.
void widen_margins(const Scores& control, const Scores& rerun, std::vector<Evidence>& evidence,
                   Scorecard& card);

}  // namespace ensign
