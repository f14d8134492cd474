#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/error.hpp"

// Values as bytes, to pass between ranks of one program. Not a stored format.
namespace ensign {

using Bytes = std::string;

/// Appends a trivially copyable value, a string, or a vector of any of these.
template <class Value>
void pack(Bytes& bytes, const Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else {
    using Item = typename Value::value_type;
    pack(bytes, value.size());
    if constexpr (std::is_trivially_copyable_v<Item>) {
      bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(Item));
    } else {
      for (const Item& item : value) pack(bytes, item);
    }
  }
}

/// Takes the next value that `pack` appended off the front of `bytes`.
template <class Value>
Value unpack(std::string_view& bytes) {
  const auto take = [&](void* into, std::size_t size) {
    ensure(size <= bytes.size(), "what is unpacked was packed");
    if (size > 0) std::memcpy(into, bytes.data(), size);
    bytes.remove_prefix(size);
  };
  Value value{};
  if constexpr (std::is_trivially_copyable_v<Value>) {
    take(&value, sizeof value);
  } else {
    using Item = typename Value::value_type;
    value.resize(unpack<std::size_t>(bytes));
    if constexpr (std::is_trivially_copyable_v<Item>) {
      take(value.data(), value.size() * sizeof(Item));
    } else {
      for (Item& item : value) item = unpack<Item>(bytes);
    }
  }
  return value;
}

/// Several values in one call, to be unpacked in this order.
template <class... Values>
Bytes packed(const Values&... values) {
  Bytes bytes;
  (pack(bytes, values), ...);
  return bytes;
}

}  // namespace ensign
