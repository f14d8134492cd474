#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "features/ensemble.hpp"

// Reductions as bytes, to pass between ranks and to keep in a work directory.
namespace ensign {

/// Changes with the bytes' layout or meaning, so that kept ones are made anew.
inline constexpr int packing_version = 1;

std::string pack_reductions(const std::vector<Reduction>& reductions);
std::vector<Reduction> unpack_reductions(std::string_view bytes);

}  // namespace ensign
