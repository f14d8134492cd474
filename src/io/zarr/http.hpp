#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "ensign/error.hpp"
#include "io/zarr/store.hpp"

namespace ensign {

struct HttpSettings {
  int retries = 4;
  std::chrono::milliseconds first_pause{250};  // doubled for each further retry
  std::chrono::milliseconds timeout{15'000};   // for a connection, and for a transfer that stands still
  std::filesystem::path cache_directory;
  std::uint64_t cache_bytes = 10'000'000'000;

  /// The defaults, changed by the variables that docs/inputs.md lists.
  static HttpSettings from_environment();
};

struct HttpResponse {
  long status = 0;
  std::string body;
  std::string version;  // its ETag and Last-Modified
  bool is_oversized = false;
};

/// No connection could be made.
struct Unreachable : Error {
  using Error::Error;
};

/// Tries again after a network fault or a status that may pass; rejects, naming `shown`, when the tries
/// are used up. A range is honoured even by a server that ignores it. Safe to call from several threads.
HttpResponse http_get(const std::string& url, const std::string& shown, const std::optional<ByteRange>& range,
                      std::size_t most_bytes, const HttpSettings& settings);

}  // namespace ensign
