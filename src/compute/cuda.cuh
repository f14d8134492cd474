#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

// Owners of CUDA's resources, for .cu files.
namespace ensign {

/// Throws Error unless `status` is success. `action` completes "cannot ...".
void check_cuda(cudaError_t status, const char* action);

/// Call it after each launch of a kernel.
inline void check_launch() {
  check_cuda(cudaGetLastError(), "start a kernel");
}

template <auto release>
struct CudaRelease {
  template <class Handle>
  void operator()(Handle* handle) const {
    release(handle);
  }
};

/// GPU memory, zeroed or copied from the host by the time it is made.
template <class Value>
class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t size = 0) : size_(size) {
    if (size == 0) return;
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, bytes()), "allocate GPU memory");
    values_.reset(static_cast<Value*>(memory));
    check_cuda(cudaMemset(memory, 0, bytes()), "clear GPU memory");
    check_cuda(cudaStreamSynchronize(nullptr), "clear GPU memory");
  }
  explicit DeviceBuffer(const std::vector<Value>& values) : DeviceBuffer(values.size()) {
    check_cuda(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice), "copy to the GPU");
    check_cuda(cudaStreamSynchronize(nullptr), "copy to the GPU");
  }

  [[nodiscard]] Value* data() { return values_.get(); }
  [[nodiscard]] const Value* data() const { return values_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(Value); }

  /// Waits for the default stream, and for no CudaStream.
  [[nodiscard]] std::vector<Value> download() const {
    std::vector<Value> values(size_);
    check_cuda(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost), "copy from the GPU");
    return values;
  }

 private:
  std::unique_ptr<Value, CudaRelease<cudaFree>> values_;
  std::size_t size_;
};

/// Host memory that the GPU can copy while it computes. Not initialised.
template <class Value>
class PinnedBuffer {
 public:
  explicit PinnedBuffer(std::size_t size = 0) : size_(size) {
    void* memory = nullptr;
    if (size > 0) check_cuda(cudaMallocHost(&memory, bytes()), "pin host memory");
    values_.reset(static_cast<Value*>(memory));
  }

  [[nodiscard]] Value* data() { return values_.get(); }
  [[nodiscard]] const Value* data() const { return values_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(Value); }

 private:
  std::unique_ptr<Value, CudaRelease<cudaFreeHost>> values_;
  std::size_t size_;
};

/// A queue of work that runs beside the default stream and other such queues.
class CudaStream {
 public:
  CudaStream();
  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  void wait() const;

  /// Queues a copy in either direction.
  template <class Value>
  void copy(Value* to, const Value* from, std::size_t count) const {
    check_cuda(cudaMemcpyAsync(to, from, count * sizeof(Value), cudaMemcpyDefault, get()), "queue a copy");
  }

 private:
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, CudaRelease<cudaStreamDestroy>> stream_;
};

/// While it lives, the calling thread's device is the one that holds this memory. Rejects memory that no GPU
/// can read.
class DeviceOf {
 public:
  explicit DeviceOf(const void* memory);
  DeviceOf(const DeviceOf&) = delete;
  DeviceOf& operator=(const DeviceOf&) = delete;
  ~DeviceOf() { cudaSetDevice(before_); }

  [[nodiscard]] int number() const { return number_; }

 private:
  int before_ = 0;
  int number_ = 0;
};

/// The current device's pool for `StreamBuffer`. It keeps what it has had, where the default one gives it
/// back at each wait.
cudaMemPool_t buffer_pool();

/// GPU memory for work that is queued on a stream while this lives. Neither getting nor freeing it waits.
template <class Value>
class StreamBuffer {
 public:
  StreamBuffer(std::size_t size, cudaStream_t stream) : stream_(stream) {
    check_cuda(cudaMallocFromPoolAsync(&values_, size * sizeof(Value), buffer_pool(), stream),
               "allocate GPU memory");
  }
  StreamBuffer(const StreamBuffer&) = delete;
  StreamBuffer& operator=(const StreamBuffer&) = delete;
  ~StreamBuffer() { cudaFreeAsync(values_, stream_); }

  [[nodiscard]] Value* data() const { return values_; }

  /// For a buffer that may outlive its stream. Its work must be done.
  void move_to(cudaStream_t stream) { stream_ = stream; }

 private:
  Value* values_ = nullptr;
  cudaStream_t stream_;
};

/// Makes it the calling thread's device.
void use_gpu(int gpu);

}  // namespace ensign
