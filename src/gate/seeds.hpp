#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ensign {

/// The first `count` seeds of a stream that are not `taken`. All differ, and fit a positive 32-bit integer.
std::vector<std::int32_t> draw_seeds(std::int64_t seed, std::string_view stream, std::size_t count,
                                     const std::vector<std::int32_t>& taken = {});

}  // namespace ensign
