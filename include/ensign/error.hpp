#pragma once

#include <stdexcept>

namespace ensign {

/// Bad input or a bad set-up. The message names the file, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ensign
