#include "store/sums_file.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <span>

#include "core/error.hpp"
#include "io/netcdf_file.hpp"

// A ragged array in CF's sense: the records of a series follow each other, one for each start.
namespace ensign {
namespace {

constexpr int sums_version = 2;
constexpr const char* sums_format = "score sums";
constexpr std::size_t most_stored_values = std::size_t(1) << 31U;

struct MomentColumn {
  const char* name;
  double ErrorMoments::*member;
  bool is_square = false;  // and so never negative
};
constexpr MomentColumn moment_columns[] = {
    {"coverage", &ErrorMoments::coverage},
    {"error", &ErrorMoments::error},
    {"absolute_error", &ErrorMoments::absolute_error},
    {"squared_error", &ErrorMoments::squared_error, true},
    {"truth_anomaly", &ErrorMoments::truth_anomaly},
    {"absolute_truth_anomaly", &ErrorMoments::absolute_truth_anomaly},
    {"squared_truth_anomaly", &ErrorMoments::squared_truth_anomaly, true},
    {"squared_forecast_anomaly", &ErrorMoments::squared_forecast_anomaly, true},
    {"anomaly_product", &ErrorMoments::anomaly_product}};

// Written as yyyymmddhhmmss, which holds in every calendar.
std::int64_t as_digits(const DateTime& time) {
  std::int64_t digits = time.year;
  for (const int part : {time.month, time.day, time.hour, time.minute, time.second})
    digits = digits * 100 + part;
  return digits;
}

DateTime from_digits(std::int64_t digits) {
  DateTime time;
  for (int* part : {&time.second, &time.minute, &time.hour, &time.day, &time.month}) {
    *part = static_cast<int>((digits % 100 + 100) % 100);
    digits = (digits - *part) / 100;
  }
  time.year = static_cast<int>(digits);
  return time;
}

template <class Value, class Items, class Get>
NetcdfVariable write_column(const NetcdfGroup& group, const std::string& name, const std::string& dimension,
                            const Items& items, Get get) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(static_cast<Value>(get(item)));
  if constexpr (std::is_arithmetic_v<Value>) {
    NetcdfVariable variable = group.add_variable(name, netcdf_type<Value>(), {dimension});
    if (values.size() > 1000) variable.compress();
    variable.write(values);
    return variable;
  } else {
    NetcdfVariable variable = group.add_variable(name, NetcdfType::string, {dimension});
    variable.write_strings(values);
    return variable;
  }
}

// NetCDF has no empty dimension, so an empty list is left out.
template <class Value, class Items, class Get>
void write_list(const NetcdfGroup& group, const std::string& name, const std::string& dimension,
                const Items& items, Get get) {
  if (items.empty()) return;
  if (!group.dimension(dimension)) group.add_dimension(dimension, items.size());
  write_column<Value>(group, name, dimension, items, get);
}

void write_series(const NetcdfGroup& group, const std::vector<Series>& all) {
  group.add_dimension("series", all.size());
  write_column<std::string>(group, "variable", "series", all, [](const Series& s) { return s.key.variable; });
  write_column<double>(group, "level", "series", all,
                       [](const Series& s) { return s.key.level.value_or(NAN); });
  write_column<std::int64_t>(group, "lead_seconds", "series", all,
                             [](const Series& s) { return s.key.lead.count(); });
  write_column<std::string>(group, "region", "series", all, [](const Series& s) { return s.key.region; });
  write_column<std::string>(group, "region_box", "series", all, std::mem_fn(&Series::region_box));
  write_column<std::string>(group, "units", "series", all, std::mem_fn(&Series::units));
  write_column<std::string>(group, "level_units", "series", all, std::mem_fn(&Series::level_units));
  write_column<std::string>(group, "grid", "series", all, std::mem_fn(&Series::grid));
  write_column<std::int8_t>(group, "has_climatology", "series", all, std::mem_fn(&Series::has_climatology));
  write_column<std::int64_t>(group, "period_seconds", "series", all,
                             [](const Series& s) { return s.period.count(); });
  write_column<std::int8_t>(group, "observed", "series", all, [](const Series& s) { return s.key.observed; });
  write_column<double>(group, "replicate", "series", all,
                       [](const Series& s) { return s.key.replicate ? double(*s.key.replicate) : NAN; });
  write_column<std::int64_t>(group, "thresholds", "series", all, [](const Series& s) {
    return s.thresholds.size();
  }).set("sample_dimension", std::string("threshold"));
  std::vector<double> thresholds;
  for (const Series& series : all)
    thresholds.insert(thresholds.end(), series.thresholds.begin(), series.thresholds.end());
  write_list<double>(group, "threshold_value", "threshold", thresholds, std::identity());
  write_column<std::int8_t>(group, "is_vector", "series", all, std::mem_fn(&Series::is_vector));
  write_column<std::int64_t>(group, "starts", "series", all, [](const Series& s) {
    return s.starts.size();
  }).set("sample_dimension", std::string("record"));
}

void write_records(const NetcdfGroup& group, const std::vector<const StartSums*>& records) {
  group.add_dimension("record", records.size());
  write_column<std::int64_t>(group, "start", "record", records, [](auto* sums) {
    return as_digits(sums->start);
  }).set("long_name", std::string("start of the forecast as yyyymmddhhmmss"));
  for (const auto& column : moment_columns) {
    write_column<double>(group, column.name, "record", records,
                         [&](auto* sums) { return sums->forecast.*column.member; });
    write_column<double>(
        group, std::string("persistence_") + column.name, "record", records,
        [&](auto* sums) { return sums->persistence.value_or(ErrorMoments{}).*column.member; });
  }
  write_column<double>(group, "truth_share", "record", records,
                       [](auto* sums) { return sums->sample.share; });
  write_column<std::uint32_t>(group, "stations", "record", records,
                              [](auto* sums) { return sums->sample.stations; });
  write_column<std::uint32_t>(group, "dropped", "record", records,
                              [](auto* sums) { return sums->sample.dropped; });
  write_column<double>(group, "seeps", "record", records, [](auto* sums) { return sums->rain.seeps; });
  write_column<double>(group, "seeps_share", "record", records,
                       [](auto* sums) { return sums->rain.seeps_share; });
  std::vector<EventShares> events;
  for (const StartSums* sums : records)
    events.insert(events.end(), sums->rain.events.begin(), sums->rain.events.end());
  write_list<double>(group, "event_forecast", "event", events, std::mem_fn(&EventShares::forecast));
  write_list<double>(group, "event_observed", "event", events, std::mem_fn(&EventShares::observed));
  write_list<double>(group, "event_both", "event", events, std::mem_fn(&EventShares::both));

  std::vector<EnsembleMoments> ensembles;
  std::vector<double> ranks;
  for (const StartSums* sums : records) {
    const EnsembleMoments& own = ensembles.emplace_back(sums->ensemble);
    ranks.insert(ranks.end(), own.ranks.begin(), own.ranks.end());
  }
  if (ranks.empty()) return;
  write_column<double>(group, "crps", "record", ensembles, std::mem_fn(&EnsembleMoments::crps));
  write_column<double>(group, "variance", "record", ensembles, std::mem_fn(&EnsembleMoments::variance));
  write_column<std::int64_t>(group, "ranks", "record", ensembles, [](const auto& own) {
    return own.ranks.size();
  }).set("sample_dimension", std::string("rank"));
  group.add_dimension("rank", ranks.size());
  write_column<double>(group, "rank_share", "rank", ranks, std::identity());
}

void write_group(const NetcdfGroup& group, const Scores& scores) {
  ensure(!scores.series.empty(), "there are sums to store");
  group.set("ensign_format", std::string(sums_format));
  group.set("format_version", sums_version);
  group.set("convention", convention_name(scores.convention));
  group.set("truth", scores.truth);
  group.set("climatology", scores.climatology);
  group.set("holes_allowed", static_cast<int>(scores.holes_allowed));
  group.set("missing_valid_times", static_cast<std::int64_t>(scores.missing_valid_times));
  write_list<std::string>(group, "notes", "note", scores.notes, std::identity());
  write_list<std::string>(group, "unpaired", "unpaired_field", scores.unpaired, std::identity());
  write_list<std::int64_t>(group, "unverified_start", "unverified", scores.unverified,
                           [](const auto& step) { return as_digits(step.first); });
  write_list<std::int64_t>(group, "unverified_lead_seconds", "unverified", scores.unverified,
                           [](const auto& step) { return step.second.count(); });
  write_series(group, scores.series);
  std::vector<const StartSums*> records;
  for (const Series& series : scores.series) {
    for (const StartSums& sums : series.starts) records.push_back(&sums);
  }
  write_records(group, records);
}

class SumsReader {
 public:
  SumsReader(NetcdfGroup group, std::string name) : group_(std::move(group)), name_(std::move(name)) {}

  [[nodiscard]] Scores read() const {
    const double version = group_.number("format_version").value_or(0);
    if (version != 1 && version != sums_version) {
      reject(name_,
             fmt::format("its sums have format version {:g}, and this ensign reads up to {}", version,
                         sums_version),
             "Use the ensign that wrote it, or a newer one");
    }
    Scores scores{.convention = parse_convention(group_.text("convention").value_or("none")),
                  .truth = group_.text("truth").value_or(""),
                  .climatology = group_.text("climatology").value_or(""),
                  .holes_allowed = group_.number("holes_allowed").value_or(0) != 0,
                  .series = read_series(read_records())};
    const double missing = group_.number("missing_valid_times").value_or(0);
    require(missing >= 0 && missing < 1e15, "a count is out of range");
    scores.missing_valid_times = static_cast<std::size_t>(missing);
    scores.notes = list<std::string>("notes", "note");
    if (version > 1) read_version_2(scores);
    return scores;
  }

 private:
  void require(bool holds, const std::string& otherwise) const {
    if (!holds)
      reject(name_, "its sums are damaged: " + otherwise, "Restore the file, or score the forecasts again");
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> column(const std::string& name, const std::string& dimension) const {
    require(group_.has_variable(name), name + " is missing");
    const NetcdfVariable variable = group_.variable(name);
    require(variable.dimensions() == std::vector{dimension} && variable.shape()[0] < most_stored_values &&
                (variable.type() == NetcdfType::string) != std::is_arithmetic_v<Value>,
            name + " has the wrong shape or type");
    if constexpr (std::is_arithmetic_v<Value>) {
      return variable.read<Value>();
    } else {
      return variable.read_strings();
    }
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> list(const std::string& name, const std::string& dimension) const {
    return group_.has_variable(name) ? column<Value>(name, dimension) : std::vector<Value>();
  }

  void read_version_2(Scores& scores) const {
    scores.unpaired = list<std::string>("unpaired", "unpaired_field");
    const auto starts = list<std::int64_t>("unverified_start", "unverified");
    const auto leads = list<std::int64_t>("unverified_lead_seconds", "unverified");
    require(starts.size() == leads.size(), "a list is missing");
    for (std::size_t at = 0; at < starts.size(); ++at)
      scores.unverified.emplace(from_digits(starts[at]), leads[at]);

    const auto observed = column<int>("observed", "series");
    const auto replicates = column<double>("replicate", "series");
    const auto periods = column<std::int64_t>("period_seconds", "series");
    const auto counts = column<std::int64_t>("thresholds", "series");
    const auto thresholds = list<double>("threshold_value", "threshold");
    const auto shares = finite_column("truth_share", "record", true);
    const auto stations = column<std::uint32_t>("stations", "record");
    const auto dropped = column<std::uint32_t>("dropped", "record");
    const auto seeps = finite_column("seeps", "record", true);
    const auto seeps_shares = finite_column("seeps_share", "record", true);
    std::vector<EventShares> events;
    if (!thresholds.empty()) {
      const auto forecast = finite_column("event_forecast", "event", true);
      const auto seen = finite_column("event_observed", "event", true);
      const auto both = finite_column("event_both", "event", true);
      for (std::size_t at = 0; at < both.size(); ++at) events.push_back({forecast[at], seen[at], both[at]});
    }
    std::span<const double> other_thresholds(thresholds);
    std::span<const EventShares> other_events(events);
    std::size_t record = 0;
    for (std::size_t at = 0; at < scores.series.size(); ++at) {
      Series& series = scores.series[at];
      series.key.observed = observed[at] != 0;
      series.period = Duration(periods[at]);
      if (std::abs(replicates[at]) < 2e9) series.key.replicate = static_cast<int>(replicates[at]);
      series.thresholds = take(other_thresholds, counts[at]);
      for (StartSums& sums : series.starts) {
        sums.sample = {shares[record], stations[record], dropped[record]};
        sums.rain = {take(other_events, counts[at]), seeps[record], seeps_shares[record]};
        ++record;
      }
    }
  }

  [[nodiscard]] std::vector<double> finite_column(const std::string& name, const std::string& dimension,
                                                  bool is_square = false) const {
    std::vector<double> values = column<double>(name, dimension);
    require(std::ranges::all_of(
                values, [&](double value) { return std::isfinite(value) && (!is_square || value >= 0); }),
            name + " holds an impossible value");
    return values;
  }

  [[nodiscard]] std::vector<StartSums> read_records() const {
    std::vector<StartSums> records;
    for (const std::int64_t digits : column<std::int64_t>("start", "record"))
      records.push_back({from_digits(digits)});
    std::vector<ErrorMoments> persistence(records.size());
    for (const auto& [name, member, is_square] : moment_columns) {
      const std::vector<double> own = finite_column(name, "record", is_square);
      const std::vector<double> baseline =
          finite_column(std::string("persistence_") + name, "record", is_square);
      for (std::size_t at = 0; at < records.size(); ++at) {
        records[at].forecast.*member = own[at];
        persistence[at].*member = baseline[at];
      }
    }
    for (std::size_t at = 0; at < records.size(); ++at) {
      if (persistence[at].coverage > 0) records[at].persistence = persistence[at];
      records[at].sample.share = records[at].forecast.coverage;  // all that version 1 knows of it
    }
    if (group_.has_variable("ranks")) read_ensembles(records);
    return records;
  }

  // The next `count` of a ragged array.
  template <class Item>
  std::vector<Item> take(std::span<const Item>& rest, std::int64_t count) const {
    require(count >= 0 && std::size_t(count) <= rest.size(), "its counts exceed its records");
    const std::span<const Item> taken = rest.first(count);
    rest = rest.subspan(count);
    return {taken.begin(), taken.end()};
  }

  void read_ensembles(std::vector<StartSums>& records) const {
    const auto crps = finite_column("crps", "record");
    const auto variance = finite_column("variance", "record");
    const auto counts = column<std::int64_t>("ranks", "record");
    const auto shares = finite_column("rank_share", "rank");
    std::span<const double> rest(shares);
    for (std::size_t at = 0; at < records.size(); ++at) {
      if (counts[at] != 0)
        records[at].ensemble = EnsembleMoments{crps[at], variance[at], take(rest, counts[at])};
    }
  }

  [[nodiscard]] std::vector<Series> read_series(const std::vector<StartSums>& records) const {
    const auto variables = column<std::string>("variable", "series");
    const auto levels = column<double>("level", "series");
    const auto leads = column<std::int64_t>("lead_seconds", "series");
    const auto regions = column<std::string>("region", "series");
    const auto boxes = column<std::string>("region_box", "series");
    const auto units = column<std::string>("units", "series");
    const auto level_units = column<std::string>("level_units", "series");
    const auto grids = column<std::string>("grid", "series");
    const auto has_climatology = column<int>("has_climatology", "series");
    const auto is_vector = column<int>("is_vector", "series");
    const auto counts = column<std::int64_t>("starts", "series");
    std::span<const StartSums> rest(records);
    std::vector<Series> all;
    for (std::size_t at = 0; at < variables.size(); ++at) {
      const auto level = std::isnan(levels[at]) ? std::nullopt : std::optional(levels[at]);
      all.push_back({{variables[at], level, Duration(leads[at]), regions[at]},
                     units[at],
                     level_units[at],
                     grids[at],
                     has_climatology[at] != 0,
                     is_vector[at] != 0,
                     take(rest, counts[at]),
                     boxes[at]});
      const std::vector<StartSums>& starts = all.back().starts;
      require(!starts.empty() &&
                  std::ranges::adjacent_find(starts, std::greater_equal(), &StartSums::start) == starts.end(),
              "the starts of a series are not in order");
    }
    require(rest.empty() && !all.empty(), "its records belong to no series");
    return all;
  }

  NetcdfGroup group_;
  std::string name_;
};

bool is_hdf5_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  std::string signature(4, ' ');
  if (std::filesystem::is_regular_file(path, unreadable))
    std::ifstream(path, std::ios::binary).read(signature.data(), 4);
  return signature == "\x89HDF";
}

}  // namespace

void write_sums(const std::filesystem::path& path, const Scores& scores) {
  const NetcdfFile file = NetcdfFile::create(path);
  write_group(file, scores);
  file.close();
}

void append_sums(const std::filesystem::path& path, const Scores& scores) {
  const NetcdfFile file = NetcdfFile::modify(path);
  write_group(file.add_group("scores"), scores);
  file.close();
}

std::optional<Scores> read_sums(const std::filesystem::path& path) {
  if (!is_hdf5_file(path)) return {};
  const NetcdfFile file = NetcdfFile::open(path);
  const NetcdfGroup group = file.group("scores").value_or(file);
  if (group.text("ensign_format") != sums_format) return {};
  return SumsReader(group, path.string()).read();
}

}  // namespace ensign
