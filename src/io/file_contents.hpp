#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "data/dataset.hpp"

namespace ensign {

/// As much of a variable as one file, or one GRIB message, holds.
struct Piece {
  Variable variable;
  // A label that is not a dimension becomes one only if other pieces have other labels.
  bool member_is_label = false;
  bool level_is_label = false;
};

class ReportStore;

/// One file, understood but not yet joined to the others.
struct FileContents {
  std::string name;
  std::string format;
  std::vector<Piece> pieces;
  std::vector<Variable> areas;
  std::vector<Variable> incidentals;
  std::vector<Omission> omitted;
  std::vector<std::string> notes;
  std::vector<std::shared_ptr<const Grid>> grids;  // also those that no field lies on
  std::optional<DateTime> epoch;                   // from which its times are counted
  bool is_era5 = false;
  std::string grid_id;  // ICON's uuidOfHGrid, as bare hexadecimal digits; empty if unknown
  std::set<int> replicates;
  std::optional<int> tile;  // of a cubed sphere, by its attributes
  /// In place of pieces, for a file of stations' reports: those of all files make the fields together.
  std::function<void(ReportStore&)> add_reports;
};

constexpr const char* era5t_note =
    "The data is wholly or partly preliminary ERA5T (expver 5), which the final ERA5 may revise";

}  // namespace ensign
