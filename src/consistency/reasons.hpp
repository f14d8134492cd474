#pragma once

#include <optional>
#include <string>
#include <vector>

#include "consistency/judgement.hpp"

// A judgement in words.
namespace ensign {

/// A few words for a table's cell: "p = 0.43", "2.3 times the yardstick".
std::string short_reason(const Judgement& judgement);
/// The finding and its reason in a sentence or two.
std::string full_reason(const Judgement& judgement);
/// "T at 6h, on level 850, near 45N 120E".
std::string location_text(const Location& location);

/// "ke +24.1, u -3.0", in sigma. Empty where the twin test decided, which does not go by sigmas.
std::string largest_shifts(const Judgement& judgement, std::size_t count);

/// Where several times are tested, the earliest at which a feature differs.
std::optional<std::string> first_differing_time(const Judgement& judgement);
/// What to look at next, and what a pass leaves unseen.
std::vector<std::string> hints(const Judgement& judgement);

/// How many variables and times a verdict covers, and what the reference lacks, in a sentence or two.
std::string coverage_text(const Coverage& coverage);
/// What the user's settings leave out, or fail to.
std::vector<std::string> coverage_notes(const Coverage& coverage);

}  // namespace ensign
