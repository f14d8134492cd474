#pragma once

#include <vector>

#include "report/content.hpp"
#include "workflow/consistency/judgement.hpp"

namespace ensign {

/// The evidence: shifts, components, the yardstick, what was left out, and hints.
std::vector<Section> describe_judgement(const Judgement& judgement);

/// The fields that docs/consistency.md lists for `test`.
Json judgement_json(const Judgement& judgement);

}  // namespace ensign
