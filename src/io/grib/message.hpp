#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/grib/framing.hpp"

struct grib_handle;

namespace ensign {

/// One field, open in ecCodes. It holds a lock while it lives, since ecCodes may be built without threads.
class GribMessage {
 public:
  GribMessage(const InputFile& file, const GribField& field);
  GribMessage(const GribMessage&) = delete;
  GribMessage& operator=(const GribMessage&) = delete;
  ~GribMessage();

  /// Empty or absent where the message has no such key.
  [[nodiscard]] std::string text(const char* key) const;
  [[nodiscard]] std::optional<long> integer(const char* key) const;
  [[nodiscard]] std::optional<double> real(const char* key) const;

  struct Points {
    std::vector<double> latitudes;
    std::vector<double> longitudes;
    std::vector<double> values;  // NaN where missing
  };
  /// In the order in which ecCodes pairs values with positions. Empty where it cannot place the grid.
  [[nodiscard]] Points points() const;
  /// In the stored order.
  [[nodiscard]] std::vector<double> values() const;
  [[nodiscard]] std::size_t size() const;

  [[noreturn]] void fail(std::string_view how) const;

 private:
  const InputFile& file_;
  std::uint64_t offset_;
  std::string bytes_;
  std::unique_lock<std::mutex> lock_;
  grib_handle* handle_ = nullptr;
};

}  // namespace ensign
