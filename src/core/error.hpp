#pragma once

#include <fmt/core.h>

#include <string_view>

#include "ensign/error.hpp"

namespace ensign {

/// Throws the Error that every bad input ends in: "WHERE: CAUSE. REMEDY."
[[noreturn]] void reject(std::string_view where, std::string_view cause, std::string_view remedy,
                         Error::Kind kind = Error::Kind::bad_input);

/// Guards an assumption of ensign's own code, in release builds too. Throws std::logic_error.
void ensure(bool holds, std::string_view assumption);

}  // namespace ensign
