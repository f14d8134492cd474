#include "core/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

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

void append_utf8(std::string& text, unsigned code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80U >> tail) | (code >> (6 * tail)));
  for (unsigned left = tail; left-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3fU));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) {
    const unsigned first = static_cast<unsigned char>(bytes[at]);
    const unsigned second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    unsigned code = unit(at);
    if (code >= 0xd800 && code < 0xdc00 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(at) & 0x3ffU);
    }
    append_utf8(text, code);
  }
  return text;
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
  std::string raw = read_bytes(path);
  if (raw.starts_with("\xff\xfe") || raw.starts_with("\xfe\xff")) raw = from_utf16(raw, raw[0] == '\xfe');
  if (raw.starts_with("\xef\xbb\xbf")) raw.erase(0, 3);
  std::string text;
  for (std::size_t at = 0; at < raw.size(); ++at) {
    if (raw[at] != '\r') {
      text += raw[at];
    } else if (at + 1 == raw.size() || raw[at + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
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
