#pragma once

#include <memory>
#include <string_view>
/// A copy of some bytes on the GPU. It may be empty even where there is none.
class GpuArray {
 public:
  explicit GpuArray(std::string_view bytes);

  [[nodiscard]] const void* data() const { return memory_.get(); }

 private:
  std::shared_ptr<void> memory_;
};
