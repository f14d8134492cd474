#pragma once

#include <hdf5.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "io/raw/input_file.hpp"

namespace ensign {

/// Owns an HDF5 identifier of any kind. Make and destroy it under the netCDF lock.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// An HDF5 file that is open only while recently used.
class Hdf5Source {
 public:
  explicit Hdf5Source(std::shared_ptr<const InputFile> file);
  Hdf5Source(const Hdf5Source&) = delete;
  Hdf5Source& operator=(const Hdf5Source&) = delete;
  ~Hdf5Source();

  [[nodiscard]] const std::shared_ptr<const InputFile>& file() const { return file_; }

  [[nodiscard]] bool has_user_block() const { return has_user_block_; }
  /// Until it is next needed.
  void close() const;

  /// Calls `use` under the netCDF lock with the group or dataset at `path`.
  void with_object(const std::string& path, const std::function<void(hid_t)>& use) const;

  /// Passes on an HDF5 result, or rejects the file with the library's reason. Needs the lock.
  template <class Result>
  Result checked(Result result, std::string_view doing) const {
    if (result < 0) fail(doing);
    return result;
  }

 private:
  struct Handles;
  [[noreturn]] void fail(std::string_view doing) const;

  std::shared_ptr<const InputFile> file_;
  bool has_user_block_;
};

}  // namespace ensign
