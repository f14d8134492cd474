#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ensign::html {

using Rgb = std::array<std::uint8_t, 3>;

/// A data: URL of a PNG whose pixels, row by row from the top, are indices into the palette.
std::string png_url(const std::vector<std::uint8_t>& pixels, std::size_t columns,
                    const std::vector<Rgb>& palette);

}  // namespace ensign::html
