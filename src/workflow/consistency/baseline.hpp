#pragma once

#include <string>

#include "features/reference.hpp"
#include "report/content.hpp"

// What `summarize` and `reference` share: checking a new reference, and telling of it.
namespace ensign {

/// Rejects too few members, two that are identical, one that has blown up, and a perturbation that had no
/// effect.
void check_members(const Reference& reference);

/// Adds a dated line to the reference's history.
void record(Reference& reference, const std::string& event);

/// A report of the reference, without its summary.
Report::Content describe_reference(const Reference& reference, const std::string& command);

}  // namespace ensign
