#include "report/characters.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace ensign {
namespace {

constexpr char32_t replacement_character = 0xfffd;

struct Character {
  char32_t code = replacement_character;
  std::size_t bytes = 1;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const std::size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return {};
  char32_t code = lead & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((static_cast<unsigned char>(next) & 0xc0U) != 0x80) return {};
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  if (code < least.at(bytes) || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return {};
  return {code, bytes};
}

bool is_printable(char32_t code) {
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
std::size_t columns_of(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (within(0x300, 0x36f) || within(0x200b, 0x200f) || within(0xfe00, 0xfe0f)) return 0;
  const bool wide = within(0x2e80, 0xa4cf) || within(0xac00, 0xd7a3) || within(0xff01, 0xff60) ||
                    within(0x1f300, 0x1faff) || within(0x20000, 0x3fffd);
  return wide ? 2 : 1;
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
