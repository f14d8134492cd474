#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace ensign {

/// A file that appears whole or not at all: write to `temporary()`, then `commit()`.
class AtomicFile {
 public:
  /// Makes missing parent directories.
  explicit AtomicFile(const std::filesystem::path& target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

std::string read_bytes(const std::filesystem::path& path);

/// A text file as UTF-8 with \n line ends, whatever byte-order mark and line ends it was saved with.
std::string read_text(const std::filesystem::path& path);

/// Of a file, as `xxhsum -H3` gives it; of a directory, over its files' names and contents.
std::uint64_t checksum_path(const std::filesystem::path& path);

/// Writes atomically, or straight through to a pipe or device.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Rejects an output path that names an input, before either is touched.
void protect_input(const std::filesystem::path& input, const std::filesystem::path& output);

}  // namespace ensign
