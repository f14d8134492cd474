#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/time.hpp"
#include "io/table/table.hpp"
#include "store/node_timings.hpp"

namespace ensign {
namespace {

struct CsvLine {
  std::string where;
  std::vector<std::string> fields;
  bool decimal_comma = false;  // semicolons suggest it
};

constexpr const char* nodes_names = "nodes,nnodes,n_nodes,num_nodes,node?count,node,n";
constexpr const char* seconds_names = "seconds,*[_ (]seconds*,*_s,*(s),time,run*time,wall*time,elapsed";

std::optional<std::size_t> column_named(const std::vector<std::string>& names, const std::string& patterns) {
  for (const std::string& pattern : split(patterns, ',')) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (matches(pattern, lowercase(names[column]))) return column;
    }
  }
  return {};
}

std::size_t find_column(const CsvLine& header, const std::string& patterns, const char* name) {
  if (const std::optional<std::size_t> column = column_named(header.fields, patterns)) return *column;
  reject(header.where, fmt::format("no column is named '{}'", name),
         "Start the file with the line nodes,seconds");
}

std::vector<CsvLine> read_csv_lines(const std::filesystem::path& file) {
  const auto is_header = [](const std::vector<std::string>& names) {
    const auto nodes = column_named(names, nodes_names);
    const auto seconds = column_named(names, seconds_names);
    return nodes && seconds && nodes != seconds;
  };
  std::vector<CsvLine> lines;
  read_table(file, is_header, [&](const TableRow& row) {
    lines.push_back({row.place_in(file), row.fields, row.separator == ';'});
    return true;
  });
  return lines;
}

NodeTiming read_timing_line(const CsvLine& line, std::size_t nodes_column, std::size_t seconds_column,
                            std::size_t columns) {
  const auto field = [&](std::size_t column) {
    return column < line.fields.size() ? line.fields[column] : "";
  };
  for (std::size_t column = columns; column < line.fields.size(); ++column) {
    if (!field(column).empty()) {
      reject(line.where, "the line has more fields than the first",
             "Write decimals with a point, as in 12.5");
    }
  }
  const double nodes = parse_number(field(nodes_column)).value_or(0);
  if (nodes < 1 || nodes > 1e9 || nodes != std::floor(nodes)) {
    reject(line.where, fmt::format("'{}' is not a number of nodes", field(nodes_column)),
           "Give a whole number from 1");
  }
  std::string time = field(seconds_column);
  if (line.decimal_comma && matches("[1-9]*.[0-9][0-9][0-9]", time)) {
    reject(line.where, fmt::format("the point in '{}' may mark thousands or decimals", time),
           "Leave out thousands marks, and between semicolons write decimals with a comma");
  }
  if (line.decimal_comma) std::replace(time.begin(), time.end(), ',', '.');
  const double seconds = parse_run_time(time).value_or(0);
  if (seconds < 1e-9 || seconds > 1e12) {
    reject(line.where, fmt::format("'{}' is not a run time", field(seconds_column)),
           "Give positive seconds, as in 12.5 or 0:00:12.5");
  }
  return {nodes, seconds};
}

}  // namespace

std::vector<NodeTiming> read_node_timings(const std::filesystem::path& file) {
  const std::vector<CsvLine> lines = read_csv_lines(file);
  const bool has_header = !lines.empty() && !parse_number(lines[0].fields[0]);
  std::size_t nodes_column = 0;
  std::size_t seconds_column = 1;
  if (has_header) {
    nodes_column = find_column(lines[0], nodes_names, "nodes");
    seconds_column = find_column(lines[0], seconds_names, "seconds");
  }
  std::vector<NodeTiming> timings;
  std::set<double> counts;
  for (std::size_t at = has_header ? 1 : 0; at < lines.size(); ++at) {
    timings.push_back(
        read_timing_line(lines[at], nodes_column, seconds_column, has_header ? lines[0].fields.size() : 2));
    counts.insert(timings.back().nodes);
  }
  if (counts.size() < 3) {
    reject(file.string(), fmt::format("it has timings at {}", counted(counts.size(), "node count")),
           "A projection that can be checked takes at least 3, and is better with 5");
  }
  return timings;
}

}  // namespace ensign
