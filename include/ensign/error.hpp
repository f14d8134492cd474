#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "ensign/api.hpp"

namespace ensign {

/// Bad input or a bad set-up. `what()` reads "WHERE: CAUSE. REMEDY."
class ENSIGN_API Error : public std::runtime_error {
 public:
  enum class Kind {
    bad_input,
    mismatch,  // a run cannot be compared: it has another grid, time, level or unit, or lacks a variable
    unsound_members  // the members cannot make a reference
  };

  /// An error that is only a cause.
  explicit Error(const std::string& message)
      : std::runtime_error(message), parts_(new Parts{.cause = message}) {}
  Error(const std::string& where, const std::string& cause, const std::string& remedy,
        Kind kind = Kind::bad_input)
      : std::runtime_error(where + ": " + cause + ". " + remedy + "."),
        parts_(new Parts{kind, where, cause, remedy}) {}

  [[nodiscard]] Kind kind() const { return parts_->kind; }
  /// The file, run or setting.
  [[nodiscard]] const std::string& where() const { return parts_->where; }
  [[nodiscard]] const std::string& cause() const { return parts_->cause; }
  [[nodiscard]] const std::string& remedy() const { return parts_->remedy; }

 private:
  struct Parts {
    Kind kind = Kind::bad_input;
    std::string where{};
    std::string cause{};
    std::string remedy{};
  };
  std::shared_ptr<const Parts> parts_;  // shared, since copying an exception must not throw
};

}  // namespace ensign
