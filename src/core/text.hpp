#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ensign {

std::string lowercase(std::string_view text);
/// Without blanks and NULs at either end.
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& items, std::string_view separator);
/// The whole text as a finite number.
std::optional<double> parse_number(std::string_view text);
/// Whether a name is the pattern, or fits it as a shell's * ? [] would.
bool matches(const std::string& pattern, const std::string& name);

/// Appends the item unless the list has it.
void add_once(std::vector<std::string>& items, const std::string& item);

/// "1 run", "3 runs"; `plural` is for nouns that don't just add an s.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});
/// "a, b and c", or "a, b, c and 4 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 8);
/// The remedy for an unknown name: "Did you mean 'x'? The choices are x, y and z".
std::string suggest(std::string_view unknown, const std::vector<std::string>& valid);
/// A command line that a POSIX shell reads back as these arguments.
std::string shell_words(const std::vector<std::string>& arguments);

}  // namespace ensign
