#pragma once

#include <string>

#include "consistency/reference.hpp"
#include "report/content.hpp"

namespace ensign {

/// A report of the reference, whose summary says only what it covers.
Report::Content describe_reference(const Reference& reference, const std::string& command);

}  // namespace ensign
