#pragma once

#include <optional>
#include <vector>
#include "consistency/judgement.hpp"
#include "report/content.hpp"

// The twin test's evidence, and the place of a failure under any rule.

namespace ensign {

/// The largest differences, with the PCA test's finding beside them.
Section twin_section(const Judgement& judgement, const TwinResult& twin);
Json twin_json(const Judgement& judgement, const TwinResult& twin);

std::vector<Section> place_sections(const FaultPlace& place);
Json location_json(const std::optional<FaultPlace>& place);

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace ensign
