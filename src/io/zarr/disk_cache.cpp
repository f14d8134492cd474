#include "io/zarr/disk_cache.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/checksum.hpp"
#include "core/error.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

// An entry is its bytes, then this. The key is in it, so that two keys with one file name can't mix.
std::string seal(const std::string& key, std::string_view bytes) {
  return format_checksum(checksum(bytes, checksum(key, 1)));
}

}  // namespace

// The entries have a directory of their own, which names their format and is all that is ever trimmed.
DiskCache::DiskCache(const std::filesystem::path& directory, std::uint64_t most_bytes)
    : directory_(directory / "chunks-1"), most_bytes_(directory.empty() ? 0 : most_bytes) {}

std::filesystem::path DiskCache::path_of(const std::string& key) const {
  const std::string name = format_checksum(checksum(key));
  return directory_ / name.substr(0, 2) / name;
}

std::optional<std::string> DiskCache::get(const std::string& key) const {
  const std::filesystem::path path = path_of(key);
  std::error_code ignored;
  if (most_bytes_ == 0 || !exists(path, ignored)) return {};
  try {
    std::string bytes = read_bytes(path);
    const std::size_t size = bytes.size() - std::min<std::size_t>(bytes.size(), 16);
    if (bytes.substr(size) != seal(key, std::string_view(bytes).substr(0, size))) return {};
    last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
    bytes.resize(size);
    return bytes;
  } catch (const Error&) {
    return {};
  }
}

void DiskCache::put(const std::string& key, const std::string& bytes) const {
  if (bytes.size() >= most_bytes_) return;
  try {
    write_file(path_of(key), bytes + seal(key, bytes));
  } catch (const Error&) {
    return;
  }
  const std::uint64_t tenth = most_bytes_ / 10 + 1;
  const std::uint64_t before = written_.fetch_add(bytes.size());
  if (before == 0 || before / tenth != (before + bytes.size()) / tenth) trim();
}

void DiskCache::erase(const std::string& key) const {
  std::error_code ignored;
  if (most_bytes_ > 0) remove(path_of(key), ignored);
}

// To nine tenths of the limit, which leaves room for what comes before the next trimming.
void DiskCache::trim() const {
  std::vector<std::tuple<std::filesystem::file_time_type, std::uint64_t, std::string>> entries;
  std::uint64_t total = 0;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(directory_, failure), end;
       !failure && entry != end; entry.increment(failure)) {
    std::error_code vanished;
    const std::uint64_t size = entry->file_size(vanished);
    if (vanished) continue;
    entries.emplace_back(entry->last_write_time(vanished), size, entry->path());
    total += size;
  }
  std::sort(entries.begin(), entries.end());
  for (const auto& [used, size, path] : entries) {
    if (total <= most_bytes_ / 10 * 9) return;
    std::filesystem::remove(path, failure);
    total -= size;
  }
}

}  // namespace ensign
