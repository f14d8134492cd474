#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace ensign {

/// Downloads kept on disk, which several processes may share. It never fails: a damaged entry is a
/// miss, and one that cannot be written is not kept.
class DiskCache {
 public:
  /// An empty directory or a limit of 0 keeps nothing.
  DiskCache(const std::filesystem::path& directory, std::uint64_t most_bytes);

  [[nodiscard]] std::optional<std::string> get(const std::string& key) const;
  void put(const std::string& key, const std::string& bytes) const;
  void erase(const std::string& key) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& key) const;
  void trim() const;

  std::filesystem::path directory_;
  std::uint64_t most_bytes_;
  mutable std::atomic<std::uint64_t> written_ = 0;
};

}  // namespace ensign
