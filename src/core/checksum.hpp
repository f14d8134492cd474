#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

// XXH3, 64 bits: proof against accidents, not against forgery. Stored references depend on it.
namespace ensign {

/// Pass an earlier checksum as `previous` to chain pieces.
std::uint64_t checksum_bytes(std::span<const std::byte> bytes, std::uint64_t previous = 0);

template <class Values>
std::uint64_t checksum(const Values& values, std::uint64_t previous = 0) {
  return checksum_bytes(std::as_bytes(std::span(values.data(), values.size())), previous);
}

/// 16 hexadecimal digits.
std::string format_checksum(std::uint64_t sum);

}  // namespace ensign
