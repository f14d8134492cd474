#include "system/files.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <xxhash.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <set>
#include <system_error>
#include <vector>

#include "core/checksum.hpp"
#include "core/error.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

std::uint64_t checksum_file(const fs::path& path) {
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

std::string read_text(const fs::path& path) {
  const std::string bytes = read_bytes(path);
  const auto size = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), INT32_MAX));
  std::int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);  // null for UTF-8
  std::string text;
  return icu::UnicodeString(bytes.data() + mark, size - mark, encoding)
      .findAndReplace(u"\r\n", u"\n")
      .findAndReplace(u"\r", u"\n")
      .toUTF8String(text);
}

std::uint64_t checksum_path(const fs::path& path) {
  if (!fs::is_directory(path)) return checksum_file(path);
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  std::uint64_t sum = 0;
  for (const auto& file : files) {
    sum = checksum(file.lexically_relative(path).generic_string(), sum);
    sum = checksum(std::array{checksum_file(file)}, sum);
  }
  return sum;
}

void protect_input(const fs::path& input, const fs::path& output) {
  std::error_code ignored;
  if (fs::equivalent(input, output, ignored)) {
    reject(output.string(), "it is an input, and writing there would destroy it",
           "Choose another output path");
  }
}

}  // namespace ensign
