#pragma once

#include <string>
#include <string_view>

namespace ensign {

/// Absolute paths or URLs; either may be empty.
struct TemplateData {
  std::string era5;
  std::string climatology;
};

/// The config of the example model, which runs as it is.
std::string swm_template(const TemplateData& data);

/// Text as a TOML string, quotes included.
std::string toml_string(std::string_view text);
/// The same for an argument of a command, in which braces must not be taken for placeholders.
std::string toml_argument(std::string_view text);

}  // namespace ensign
