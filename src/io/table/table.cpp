#include "io/table/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

constexpr std::size_t most_lines_above_header = 100;
constexpr std::size_t longest_table_row = 1U << 20U;

/// False where a quotation is still open at the line's end.
bool split_fields(std::string_view line, char separator, std::vector<std::string>& fields) {
  std::size_t count = 0;
  const auto is_separator = [&](char letter) {
    return letter == separator || (separator == ' ' && letter == '\t');
  };
  if (separator == ' ') line = trimmed(line);
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (count == fields.size()) fields.emplace_back();
    std::string& field = fields[count++];
    field.clear();
    while (at < line.size() && (line[at] == ' ' || (separator == ' ' && line[at] == '\t'))) ++at;
    // Within quotation marks, two of them stand for one.
    while (at < line.size() && line[at] == '"') {
      const std::size_t close = line.find('"', at + 1);
      if (close == std::string_view::npos) return false;
      field += line.substr(at + 1, close - at - 1);
      at = close + 1;
      if (at < line.size() && line[at] == '"') field += '"';
    }
    const std::size_t first = at;
    while (at < line.size() && !is_separator(line[at])) ++at;
    field += line.substr(first, at - first);
    if (const std::string_view bare = trimmed(field); bare.size() != field.size()) field = std::string(bare);
  }
  fields.resize(count);
  return true;
}

class TableParser {
 public:
  TableParser(const std::filesystem::path& file, const IsHeader& is_header,
              const std::function<bool(const TableRow&)>& take)
      : file_(file), is_header_(is_header), take_(take) {}

  void parse() {
    std::string line;
    stream_text(file_, [&](std::string_view text) {
      for (std::size_t end = text.find('\n'); wanted_ && end != std::string_view::npos;
           end = text.find('\n')) {
        add_line(line.append(text.substr(0, end)));
        line.clear();
        text.remove_prefix(end + 1);
      }
      return wanted_ && line.append(text).size() < longest_table_row;
    });
    add_line(line);
    if (!has_begun_) begin();
    if (wanted_ && line.size() >= longest_table_row)
      reject(row_.place_in(file_), "the line is over a megabyte long",
             "Give a table with a row on each line");
    if (wanted_ && !open_row_.empty()) reject_open_quotation();
  }

 private:
  [[noreturn]] void reject_open_quotation() const {
    reject(row_.place_in(file_), "a quotation mark is never closed", "Close it");
  }

  void add_line(const std::string& line) {
    if (has_begun_) return add_to_row(line);
    top_.push_back(line);
    if (top_.size() > most_lines_above_header) begin();
  }

  /// Blanks are tried last, since the words of a title lie between blanks too.
  bool find_header() {
    for (const std::string_view separators : {",;\t|", " "}) {
      for (lines_ = 1; lines_ <= top_.size(); ++lines_) {
        std::string_view line = top_[lines_ - 1];
        if (line.starts_with('#') && separators != " ") line.remove_prefix(1);  // as NumPy writes it
        for (const char separator : separators) {
          row_.separator = separator;
          if (!line.starts_with('#') && split_fields(line, separator, row_.fields) && is_header_(row_.fields))
            return true;
        }
      }
    }
    return false;
  }

  void begin() {
    has_begun_ = true;
    if (find_header()) {
      header_ = row_.fields;
      wanted_ = take_({header_, lines_, row_.separator, true});
    } else {
      // The first line decides, and a spreadsheet's "sep=;" is one such.
      const auto first = std::ranges::find_if(
          top_, [](const std::string& line) { return !trimmed(line).empty() && !line.starts_with('#'); });
      const std::size_t at = first == top_.end() ? std::string::npos : first->find_first_of(",;\t|");
      row_.separator = at == std::string::npos ? ' ' : (*first)[at];
      lines_ = 0;
    }
    while (lines_ < top_.size()) add_to_row(top_[lines_]);
  }

  void add_to_row(const std::string& line) {
    ++lines_;
    if (!wanted_) return;
    if (open_row_.empty()) {
      // Below the first row, #N/A is a spreadsheet's error and no remark.
      const bool is_at_top = row_.line == 0 && header_.empty();
      if (line.starts_with('#') && (is_at_top || !matches("#[A-Z][A-Z/]*", line))) return;
      row_.line = lines_;
    }
    if (!split_fields(open_row_.empty() ? line : open_row_ + line, row_.separator, row_.fields)) {
      open_row_ += line + '\n';
      if (open_row_.size() > longest_table_row) reject_open_quotation();
      return;
    }
    open_row_.clear();
    const bool is_blank = std::ranges::all_of(row_.fields, &std::string::empty);
    if (!is_blank && row_.fields != header_ && row_.fields[0] != "sep=") wanted_ = take_(row_);
  }

  const std::filesystem::path& file_;
  const IsHeader& is_header_;
  const std::function<bool(const TableRow&)>& take_;
  std::vector<std::string> top_;  // the lines among which the header is sought
  std::vector<std::string> header_;
  std::string open_row_;  // the lines so far of a row with a line break in a quotation
  TableRow row_;
  std::size_t lines_ = 0;
  bool has_begun_ = false;
  bool wanted_ = true;
};

}  // namespace

std::string TableRow::place_in(const std::filesystem::path& file) const {
  return fmt::format("{}:{}", file.string(), line);
}

void read_table(const std::filesystem::path& file, const IsHeader& is_header,
                const std::function<bool(const TableRow&)>& take) {
  TableParser(file, is_header, take).parse();
}

}  // namespace ensign
