#include "core/checksum.hpp"

#include <xxhash.h>

#include <fmt/core.h>

namespace ensign {

std::uint64_t checksum_bytes(std::span<const std::byte> bytes, std::uint64_t previous) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), previous);
}

std::string format_checksum(std::uint64_t sum) {
  return fmt::format("{:016x}", sum);
}

}  // namespace ensign
