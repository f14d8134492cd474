#include "report/characters.hpp"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "core/text.hpp"

namespace ensign {
namespace {

constexpr UChar32 replacement_character = 0xfffd;

struct Character {
  UChar32 code = 0;
  std::size_t bytes = 0;
};

Character first_character(std::string_view text) {
  Character first;
  U8_NEXT_OR_FFFD(reinterpret_cast<const std::uint8_t*>(text.data()), first.bytes, text.size(), first.code);
  return first;
}

bool is_printable(UChar32 code) {
  const bool controls = (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !controls && !reorders && (code < replacement_character || code > 0xffff);
}

std::size_t colour_code_length(std::string_view text) {
  if (!text.starts_with("\x1b[")) return 0;
  const std::size_t end = text.find_first_not_of("0123456789;", 2);
  return end != std::string_view::npos && (text[end] == 'm' || text[end] == 'K') ? end + 1 : 0;
}

// wcwidth would need a locale that batch jobs often lack.
std::size_t columns_of(UChar32 code) {
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    if (const std::size_t length = text.starts_with("\r\n") ? 1 : colour_code_length(text)) {
      text.remove_prefix(length);
      continue;
    }
    const Character next = first_character(text);
    clean += next.code == '\r' ? "\n" : is_printable(next.code) ? text.substr(0, next.bytes) : "\uFFFD";
    text.remove_prefix(next.bytes);
  }
  return clean;
}

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::replace(line.begin(), line.end(), '\t', ' ');
  return line;
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character next = first_character(text);
    width += columns_of(next.code);
    text.remove_prefix(next.bytes);
  }
  return width;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& paragraph : split(printable(text), '\n')) {
    lines.emplace_back();
    std::size_t used = 0;
    for (const std::string& word : split(one_line(paragraph), ' ')) {
      const std::size_t length = display_width(word);
      if (used > 0 && used + 1 + length > width) {
        lines.emplace_back();
        used = 0;
      }
      lines.back() += used > 0 ? " " + word : word;
      used += (used > 0 ? 1 : 0) + length;
    }
  }
  return lines;
}

}  // namespace ensign
