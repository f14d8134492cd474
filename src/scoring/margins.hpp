#pragma once

#include <string>

#include "ensign/scoring_setup.hpp"
#include "scoring/pairing.hpp"
#include "scoring/sums.hpp"

namespace ensign {

struct MarginGate {
  bool passed = false;
  std::string reason;  // names the worst score, on a pass too
};

/// The plain gate, with no statistics: no score may be worse than the control's by more than its margin. It
/// holds every region, or the headline scores where the rule names some, and of their fields also bias,
/// activity, spread and the rain scores. Throws Error where the truth leaves too much unscored.
MarginGate margin_gate(const Scores& control, const Scores& candidate, const SignOffRule& rule);

}  // namespace ensign
