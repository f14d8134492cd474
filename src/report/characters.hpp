#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Names and messages come from users' files and logs, and may hold any bytes.
namespace ensign {

/// Valid UTF-8 whose only control characters are \n and \t. Colour codes go; other bytes become U+FFFD.
std::string printable(std::string_view text);
/// Printable, with blanks in place of line breaks and tabs.
std::string one_line(std::string_view text);
/// Printable, and safe in the text or a quoted attribute of XML and HTML.
std::string xml_escaped(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);
/// Breaks at blanks and line breaks. A word longer than `width` stays whole, so that paths can be copied.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

}  // namespace ensign
