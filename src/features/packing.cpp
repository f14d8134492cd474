#include "features/packing.hpp"

#include <cstring>
#include <tuple>
#include <type_traits>

#include "core/error.hpp"

namespace ensign {
namespace {

// Structured bindings fail to compile when a struct gains a member, so none can be forgotten here.
template <class Struct, class Visit>
void visit_members(Struct& whole, Visit& visit) {
  using Type = std::remove_const_t<Struct>;
  const auto each = [&](auto&... members) { (visit(members), ...); };
  if constexpr (std::is_same_v<Type, Reduction> || std::is_same_v<Type, Fault>) {
    auto& [a, b] = whole;
    each(a, b);
  } else if constexpr (std::is_same_v<Type, GridFingerprint>) {
    auto& [a, b, c, d, e] = whole;
    each(a, b, c, d, e);
  } else if constexpr (std::is_same_v<Type, Layout> || std::is_same_v<Type, Run>) {
    auto& [a, b, c, d, e, f] = whole;
    each(a, b, c, d, e, f);
  } else if constexpr (std::is_same_v<Type, Feature>) {
    auto& [a, b, c, d, e, f, g] = whole;
    each(a, b, c, d, e, f, g);
  } else {
    auto& [a, b, c, d, e, f, g, h] = whole;
    each(a, b, c, d, e, f, g, h);
  }
}

template <class Value>
concept Sequence = requires(Value value) {
  value.resize(0);
};

struct Packer {
  template <class Value>
  void operator()(const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (Sequence<Value>) {
      (*this)(value.size());
      for (const auto& item : value) (*this)(item);
    } else {
      visit_members(value, *this);
    }
  }
  std::string bytes;
};

struct Unpacker {
  template <class Value>
  void operator()(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      require(sizeof value);
      std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
      bytes.remove_prefix(sizeof value);
    } else if constexpr (Sequence<Value>) {
      std::size_t size = 0;
      (*this)(size);
      require(size);
      value.resize(size);
      for (auto& item : value) (*this)(item);
    } else {
      visit_members(value, *this);
    }
  }
  void require(std::size_t size) const {
    if (size > bytes.size())
      reject("the work directory", "a run's kept features are damaged", "Delete that directory");
  }
  std::string_view bytes;
};

}  // namespace

std::string pack_reductions(const std::vector<Reduction>& reductions) {
  Packer packer;
  packer(reductions);
  return packer.bytes;
}

std::vector<Reduction> unpack_reductions(std::string_view bytes) {
  std::vector<Reduction> reductions;
  Unpacker{bytes}(reductions);
  return reductions;
}

}  // namespace ensign
