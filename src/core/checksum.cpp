#include "core/checksum.hpp"

#include <xxhash.h>

#include <array>
#include <fstream>
#include <memory>
#include <set>
#include <vector>

#include "core/error.hpp"

namespace ensign {
namespace {

std::uint64_t checksum_file(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::vector<char> block(std::size_t{1} << 18U);
  while (stream) {
    stream.read(block.data(), static_cast<std::streamsize>(block.size()));
    XXH3_64bits_update(state.get(), block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (!stream.eof()) reject(path.string(), "cannot be read", "Check the path and its permissions");
  return XXH3_64bits_digest(state.get());
}

}  // namespace

std::uint64_t checksum_bytes(std::span<const std::byte> bytes, std::uint64_t previous) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), previous);
}

std::uint64_t checksum_path(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return checksum_file(path);
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  std::uint64_t sum = 0;
  for (const auto& file : files) {
    sum = checksum(file.lexically_relative(path).generic_string(), sum);
    sum = checksum(std::array{checksum_file(file)}, sum);
  }
  return sum;
}

std::string format_checksum(std::uint64_t sum) {
  return fmt::format("{:016x}", sum);
}

}  // namespace ensign
