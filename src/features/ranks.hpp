#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include "core/error.hpp"
#include "core/packing.hpp"

namespace ensign {

/// The processes that share a recording, and the caller's way of passing bytes between them. Both calls
/// block, and throw if they fail.
struct Ranks {
  int rank = 0;
  int count = 1;
  std::function<void(const void* bytes, std::size_t size, int to)> send;
  std::function<void(void* bytes, std::size_t size, int from)> receive;

  /// Merges all ranks' values into rank 0's, up a tree, in an order that depends on their count alone.
  template <class Value>
  void reduce(Value& value) const {
    for (int distance = 1; distance < count; distance *= 2) {
      if (rank % (2 * distance) != 0) return send_whole(packed(value), rank - distance);
      if (rank + distance < count) value.merge(unpacked<Value>(receive_whole(rank + distance)));
    }
  }

  /// Runs `work` on rank 0, and gives every rank its result, or throws its Error on every rank.
  [[nodiscard]] std::string from_root(const std::function<std::string()>& work) const;

  void send_whole(const std::string& bytes, int to) const;
  [[nodiscard]] std::string receive_whole(int from) const;
};

}  // namespace ensign
