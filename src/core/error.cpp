#include "core/error.hpp"

namespace ensign {

void reject(std::string_view where, std::string_view cause, std::string_view remedy, Error::Kind kind) {
  throw Error(std::string(where), std::string(cause), std::string(remedy), kind);
}

void ensure(bool holds, std::string_view assumption) {
  if (!holds) throw std::logic_error(fmt::format("broken assumption: {}", assumption));
}

}  // namespace ensign
