#pragma once

#include <memory>
#include <string>

#include "ensign/api.hpp"

namespace ensign {

/// The values are the program's exit statuses.
enum class Verdict { pass = 0, fail = 1, error = 2 };

enum class Format { text, json, junit, markdown, html, csv };

/// What a job found. A job that judges nothing has the verdict `pass`.
class Report {
 public:
  struct Content;
  explicit Report(Content content);

  [[nodiscard]] ENSIGN_API Verdict verdict() const;
  /// The reason for the verdict, in a sentence.
  [[nodiscard]] ENSIGN_API const std::string& summary() const;
  [[nodiscard]] ENSIGN_API std::string render(Format format) const;

  /// For ensign's own use.
  [[nodiscard]] const Content& content() const { return *content_; }

 private:
  std::shared_ptr<const Content> content_;
};

}  // namespace ensign
