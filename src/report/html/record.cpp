#include "report/html/record.hpp"

#include <unistd.h>

#include <array>
#include <ctime>
#include <filesystem>
#include <set>

#include "compute/parallel.hpp"
#include "core/checksum.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "report/formats.hpp"
#include "system/files.hpp"

namespace ensign::html {
namespace {

namespace fs = std::filesystem;

/// A job reads a few chunks of an archive of ERA5, and its report must not read all the rest.
constexpr std::uintmax_t most_checksummed_bytes = 20'000'000'000;

/// Stops counting beyond the limit.
std::uintmax_t input_bytes(const fs::path& path) {
  if (!fs::is_directory(path)) return fs::file_size(path);
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
    if (bytes > most_checksummed_bytes) break;
  }
  return bytes;
}

std::string readable_size(std::uintmax_t bytes) {
  if (bytes < 1000) return counted(bytes, "byte");
  constexpr std::array units{" kB", " MB", " GB"};
  double size = static_cast<double>(bytes) / 1000;
  std::size_t unit = 0;
  for (; size >= 1000 && unit + 1 < units.size(); ++unit) size /= 1000;
  return format_number(size) + units.at(unit);
}

std::vector<Cell> input_row(const std::string& input) {
  if (input.find("://") != std::string::npos) return {input, "", {"none: remote", Tone::muted}};
  try {
    const std::uintmax_t bytes = input_bytes(input);
    if (bytes > most_checksummed_bytes) {
      return {input, "> " + readable_size(most_checksummed_bytes), {"none: too large", Tone::muted}};
    }
    return {input, readable_size(bytes), format_checksum(checksum_path(input))};
  } catch (const std::runtime_error&) {
    return {input, "", {"none: not a readable file", Tone::muted}};
  }
}

}  // namespace

std::string present_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M UTC", &parts)};
}

Section provenance_section(const std::vector<std::string>& arguments) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::error_code ignored;
  Section section{"How this report was made"};
  section.blocks.emplace_back(Facts{{{"Program", "ensign " + version()},
                                     {"Host", host.data()},
                                     {"Directory", fs::current_path(ignored).string()}}});
  if (!arguments.empty()) {
    section.blocks.emplace_back(Paragraph{"This command, run in that directory, reproduces it:"});
    section.blocks.emplace_back(Verbatim{"ensign " + shell_words(arguments)});
  }
  return section;
}

Table input_table(const std::vector<std::string>& inputs) {
  std::set<std::string> seen{""};
  std::vector<std::string> paths;
  for (const std::string& input : inputs) {
    if (seen.insert(input).second) paths.push_back(input);
  }
  Table table{{"input", "size", "checksum (XXH3)"}};
  table.rows.resize(paths.size());
  parallel_for(paths.size(), [&](std::size_t at) { table.rows[at] = input_row(paths[at]); });
  return table;
}

}  // namespace ensign::html
