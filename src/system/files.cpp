#include "system/files.hpp"

#include <fcntl.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <fstream>
#include <memory>
#include <set>
#include <sstream>
#include <system_error>
#include <vector>

#include "core/checksum.hpp"
#include "core/error.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

std::string last_failure() {
  return std::generic_category().message(errno);
}

[[noreturn]] void reject_writing(const fs::path& path, const std::string& why) {
  reject(path.string(), fmt::format("cannot be written ({})", why),
         "Check the path, its permissions and the free space");
}

void write_through(const fs::path& path, const fs::path& shown, std::string_view bytes) {
  std::ofstream stream(path, std::ios::binary);
  stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  stream.close();
  if (!stream) reject_writing(shown, last_failure());
}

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

AtomicFile::AtomicFile(const fs::path& target) : target_(target) {
  std::error_code failure;
  // Renaming over a link would replace the link and leave its file stale.
  if (fs::is_symlink(target, failure)) target_ = fs::weakly_canonical(target, failure);
  if (!target_.has_filename()) reject_writing(target, "it names no file");
  if (fs::is_directory(target_, failure)) reject_writing(target, "it is a directory");
  if (fs::is_other(target_, failure)) reject_writing(target, "it is not an ordinary file");
  if (target_.has_parent_path()) fs::create_directories(target_.parent_path(), failure);

  static std::atomic<unsigned> serial;
  temporary_ = target_.parent_path() / fmt::format(".ensign-{}-{}.part", getpid(), serial++);
  if (!std::ofstream(temporary_)) reject_writing(target, last_failure());
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void AtomicFile::commit() {
  const int descriptor = open(temporary_.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const std::string why = last_failure();
  if (descriptor >= 0) close(descriptor);
  if (!flushed) reject_writing(target_, why);
  std::error_code failure;
  fs::rename(temporary_, target_, failure);
  if (failure) reject_writing(target_, failure.message());
}

std::string read_bytes(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) reject(path.string(), "it is a directory", "Name a file");
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) reject(path.string(), fmt::format("cannot be read ({})", last_failure()), "Check the path");
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return std::move(bytes).str();
}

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

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return write_through(path, path, bytes);
  AtomicFile file(path);
  write_through(file.temporary(), path, bytes);
  file.commit();
}

void protect_input(const fs::path& input, const fs::path& output) {
  std::error_code ignored;
  if (fs::equivalent(input, output, ignored)) {
    reject(output.string(), "it is an input, and writing there would destroy it",
           "Choose another output path");
  }
}

}  // namespace ensign
