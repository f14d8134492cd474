#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ensign {

/// What forecasts are scored against, and how. docs/scores.md explains each setting.
struct ScoringSetup {
  std::vector<std::string> truth;
  std::string truth_label;  // for reports; by default "ERA5" if its metadata say so, or else its file name
  std::string climatology;  // without one there is no ACC

  std::vector<std::string> variables;  // by default all that the truth has too
  std::vector<double> levels;          // likewise
  std::vector<double> lead_hours;      // by default all
  /// Built-in names, "all", NAME=SOUTH:NORTH:WEST:EAST or NAME=FILE[:VARIABLE]. "default" stands for the
  /// globe, and for stored sums for all the regions that they hold.
  std::vector<std::string> regions{"default"};
  std::string convention;  // by default that of stored sums, and otherwise "wb2"

  std::optional<double> regrid;  // degrees; by default the coarser grid is used
  std::vector<std::string> map;  // FORECAST_NAME=TRUTH_NAME[@LEVEL]
  std::filesystem::path grid_file;

  std::string start;      // of forecasts whose files don't say
  bool analyses = false;  // every time in such files is a start of its own, at lead time 0
  std::string members;    // "1-9,12"; by default all
  std::optional<int> truth_member;

  bool allow_missing = false;   // score the rest of a forecast that has holes
  bool persistence = true;      // sum that baseline too
  std::string device = "auto";  // or "cpu" or "cuda", for ensemble scores

  /// NAME=1,10: events at or above each value, in the truth's units. Rain has 0.2, 1, 5 and 10 mm by default.
  std::vector<std::string> thresholds;
  std::string sampling = "nearest";  // or "bilinear": how a grid is read at stations
  std::string orography;             // the model's terrain, where its forecasts lack it
  bool same_period = false;          // a field that states no period has that of its partner
};

/// When a candidate is as good as its control. docs/sign-off.md explains each setting.
struct SignOffRule {
  double rmse_margin = 0.01;  // relative
  double acc_margin = 0.01;
  /// METRIC:VARIABLE:LEVEL:LEAD_HOURS:REGION, each part a pattern; parts left off match anything.
  /// By default RMSE, ACC and CRPS of everything, over the globe. Every other score is checked for harm.
  std::vector<std::string> headline;
  std::vector<std::string> periods;  // NAME=FROM/TO, both days included; by default the four seasons
  std::vector<std::string> required_periods;
  /// PATTERN=MARGIN, with patterns as the headline's. Of those that fit a score the last holds.
  std::vector<std::string> margins;
  bool pooled = false;  // the headline is judged over all periods together, and each is checked for harm
};

}  // namespace ensign
