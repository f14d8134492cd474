// Numbers and dates in the cells of one table, however its author's country writes them.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "core/time.hpp"
#include "io/table/table.hpp"

namespace ensign {

class TableNumbers {
 public:
  explicit TableNumbers(std::filesystem::path file) : file_(std::move(file)) {}

  /// NaN for an empty cell, NA and the like; absent for text. The decimal mark is a point or a comma.
  /// Rejects a table that has both, if one of them could also mark thousands.
  std::optional<double> read(const std::string& cell, const TableRow& row);

 private:
  struct Mark {
    bool is_used = false;
    std::string doubtful;  // the first number like 101,325
    std::string place;
  };

  std::filesystem::path file_;
  std::array<Mark, 2> marks_;  // the point and the comma
};

class TableDates {
 public:
  /// Goes through the table's dates for as long as its argument returns true.
  using Search = std::function<void(const std::function<bool(const std::string&)>&)>;

  TableDates(std::filesystem::path file, Search search)
      : file_(std::move(file)), search_(std::move(search)) {}

  /// Reads ISO 8601, 2019021706, 2019/02/17 06:00, 17.02.2019 06:00, 17-Feb-2019 and 2/17/2019 6:00 AM.
  /// Rejects 03/04/2019 unless another date of the table shows whether the day comes first.
  DateTime read(const std::string& cell, const TableRow& row);

 private:
  bool is_day_first(const std::string& cell, const TableRow& row);

  std::filesystem::path file_;
  Search search_;
  std::optional<bool> day_first_;
  std::unordered_map<std::string, DateTime> known_;
};

}  // namespace ensign
