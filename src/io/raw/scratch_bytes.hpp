#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace ensign {

/// Uninitialised bytes. A thread reuses its last few, since fresh pages cost as much as reading them.
class ScratchBytes {
 public:
  explicit ScratchBytes(std::size_t size);
  ScratchBytes(const ScratchBytes&) = delete;
  ScratchBytes& operator=(const ScratchBytes&) = delete;
  ~ScratchBytes();

  [[nodiscard]] std::byte* data() const { return bytes_.get(); }
  [[nodiscard]] std::span<std::byte> span() const { return {bytes_.get(), size_}; }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t size_;
  std::size_t capacity_;
};

}  // namespace ensign
