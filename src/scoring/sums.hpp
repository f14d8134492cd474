#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

// The partial sums from which every score follows without reading a field again.
namespace ensign {

/// Whose weights and whose anomaly correlation: WeatherBench 2's, WeatherBench-X's or the WMO's.
enum class Convention { wb2, wbx, wmo };

Convention parse_convention(std::string_view name);
std::string convention_name(Convention convention);

/// Weighted means over a region, for one field against the truth. Without a climatology the anomalies
/// are taken from zero, and serve only to recognise the truth.
struct ErrorMoments {
  double coverage = 0;  // the share of the region's weight where all had values; 0 leaves the rest unset
  double error = 0;
  double absolute_error = 0;
  double squared_error = 0;
  double truth_anomaly = 0;
  double absolute_truth_anomaly = 0;
  double squared_truth_anomaly = 0;
  double squared_forecast_anomaly = 0;
  double anomaly_product = 0;

  friend bool operator==(const ErrorMoments&, const ErrorMoments&) = default;
};

/// Weighted means over a region, for an ensemble against the truth.
struct EnsembleMoments {
  double crps = 0;            // fair
  double variance = 0;        // with M - 1
  std::vector<double> ranks;  // the share of the region where 0, 1, ... M members lie below the truth

  void serialize(auto& archive) { archive(crps, variance, ranks); }
  friend bool operator==(const EnsembleMoments&, const EnsembleMoments&) = default;
};

/// The shares of a region where the value is at or above a threshold. An ensemble's are its members' mean.
struct EventShares {
  double forecast = 0;
  double observed = 0;
  double both = 0;

  friend bool operator==(const EventShares&, const EventShares&) = default;
};

struct RainMoments {
  std::vector<EventShares> events;  // one for each threshold
  double seeps = 0;                 // with 0 where the climate is too dry or too wet for SEEPS
  double seeps_share = 0;           // of the region where it is not

  void serialize(auto& archive) { archive(events, seeps, seeps_share); }
  friend bool operator==(const RainMoments&, const RainMoments&) = default;
};

/// How much of a truth there was.
struct TruthSample {
  /// Of the part of the region that the forecast has; for stations, of the reports, which gross errors
  /// reduce.
  double share = 1;
  std::uint32_t stations = 0;  // that were scored; 0 against a grid
  std::uint32_t dropped = 0;   // as gross errors
};

struct StartSums {
  DateTime start;
  ErrorMoments forecast;  // of an ensemble, its mean
  std::optional<ErrorMoments> persistence;
  EnsembleMoments ensemble;  // with no ranks for a single forecast
  TruthSample sample;
  RainMoments rain;
};

struct SeriesKey {
  std::string variable;
  std::optional<double> level;
  Duration lead{};
  std::string region;
  bool observed = false;  // against stations, and not analyses
  std::optional<int> replicate;

  friend auto operator<=>(const SeriesKey&, const SeriesKey&) = default;  // NOLINT(modernize-use-nullptr)
};

/// The sums of one variable, level, lead time and region.
struct Series {
  SeriesKey key;
  std::string units;
  std::string level_units;
  std::string grid;  // the one it was scored on, in words
  bool has_climatology = false;
  bool is_vector = false;         // only the squares are summed
  std::vector<StartSums> starts;  // in order of time
  std::string region_box;         // SOUTH:NORTH:WEST:EAST; empty for the globe or a mask
  std::vector<double> thresholds;
  Duration period{};  // of a sum or mean; zero for an instant, and where it is unknown
};

/// The root-mean-square error of one field at one lead time, by place.
struct ErrorMap {
  SeriesKey key;
  std::string units;
  double west = 0;
  double east = 360;
  double south = -90;
  double north = 90;
  std::size_t columns = 0;
  std::vector<double> values;     // row by row from the north-west corner, or with no columns by station
  std::vector<double> latitudes;  // of the stations
  std::vector<double> longitudes;
};

/// A set of forecasts against one truth.
struct Scores {
  Convention convention = Convention::wb2;
  std::string truth;           // its label: "ERA5", "higher-resolution run", a file's name
  std::string climatology;     // in words; empty without one
  bool holes_allowed = false;  // forecasts were scored in spite of missing values
  std::vector<Series> series;
  std::size_t missing_valid_times = 0;  // the forecasts' valid times that the truth lacks
  std::vector<std::string> notes;       // conversions, masks, gaps: what a report must repeat
  std::vector<ErrorMap> maps;           // not stored in files
  /// Fields that forecast and truth both hold and that were not scored, each with its reason.
  std::vector<std::string> unpaired;
  std::set<std::pair<DateTime, Duration>> unverified;  // the starts and lead times that the truth lacks

  [[nodiscard]] const Series* find(const SeriesKey& key) const;
};

/// Whether both periods are known, and differ by more than months do.
bool periods_differ(const Series& a, const Series& b);

/// Rejects `more`, from `name`, unless it was scored as `series` was.
void check_mergeable(const Series& series, const Series& more, const std::string& name);
/// Adds the starts and series of `more`, from the file `name`. Rejects sums of another set-up, and a start
/// that both hold.
void merge_scores(Scores& scores, const Scores& more, const std::string& name);

/// Marks the sums as those of one of several runs.
void set_replicate(Scores& scores, int replicate);
/// How many runs it holds; 1 where they are not numbered.
std::size_t replicate_count(const Scores& scores);

/// "nh", or "stations in nh"
std::string place_label(const SeriesKey& key);
/// "z 500 hPa"
std::string field_label(const Series& series);
/// "z 500 hPa, 72 h, nh"
std::string series_label(const Series& series);
double in_hours(Duration lead);

}  // namespace ensign
