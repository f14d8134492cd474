#include "io/cf/time_sources.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/cf/time_units.hpp"

namespace ensign {
namespace {

bool is_text(const RawArray& array) {
  return array.type == Element::letter || array.type == Element::string;
}

bool is_named_as_start(const RawArray& array) {
  return array.attributes.text("standard_name") == "forecast_reference_time" ||
         is_one_of(plain_name(array.name),
                   "forecast_reference_time reference_time reftime init init_time initial_time "
                   "initialization_time initialisation_time start start_time base_time analysis_time");
}

bool is_named_as_valid(const RawArray& array) {
  return array.attributes.text("standard_name") == "time" ||
         is_one_of(plain_name(array.name),
                   "time times xtime xtime_startmonthly valid_time datetime time_centered time_instant");
}

bool is_named_as_lead(const RawArray& array) {
  return array.attributes.text("standard_name") == "forecast_period" ||
         is_one_of(
             plain_name(array.name),
             "prediction_timedelta forecast_period lead lead_time leadtime lead_hours forecast_hour fhr");
}

bool holds_dates(const Catalogue& catalogue, const RawArray& array) {
  if (is_text(array))
    return (is_named_as_valid(array) || is_named_as_start(array)) &&
           plain_name(array.name).find("time") != std::string::npos;
  // The Climate Data Store's monthly means have a `date` axis of numbers like 20240101.
  return is_date_label(array.attributes.text("units")) ||
         (plain_name(array.name) == "date" && catalogue.is_coordinate(array) && is_integer(array.type));
}

bool holds_durations(const RawArray& array) {
  return is_numeric(array.type) && seconds_in(array.attributes.text("units")).has_value();
}

// A lead axis that lost its units, beside a date axis.
bool is_bare_lead_axis(const Catalogue& catalogue, const RawArray& array) {
  return is_numeric(array.type) && catalogue.is_coordinate(array) && array.attributes.text("units").empty() &&
         (is_named_as_lead(array) || plain_name(array.name) == "step");
}

// Not every axis in seconds or days does: there are wave periods and ages.
bool may_count_time(const Catalogue& catalogue, const std::string& dimension) {
  const std::string name = plain_name(dimension);
  const std::array parts{"time", "step", "lead", "forecast", "hour", "day", "sec"};
  return catalogue.is_time_dimension(dimension) ||
         std::any_of(parts.begin(), parts.end(),
                     [&](const char* part) { return name.find(part) != std::string::npos; });
}

// The lower the better.
int rank_as_valid_time(const Catalogue& catalogue, const RawArray& array) {
  const int by_name = is_one_of(plain_name(array.name), "valid_time datetime") ? 0
                      : is_text(array)                                         ? 1
                      : catalogue.is_coordinate(array)                         ? 2
                      : is_named_as_valid(array)                               ? 3
                                                                               : 4;
  return by_name + (value_dimensions(array).empty() ? 5 : 0);
}

// WeatherBench 2 and cfgrib call the start `time`, and CF calls the valid time that.
bool time_means_start(const RawArray& time, const RawArray& lead) {
  if (is_one_of(plain_name(time.name), "valid_time datetime")) return false;
  // WRF's `Times` and MPAS's `xtime` are valid times, beside any count of the time elapsed.
  if (is_text(time) && plain_name(time.name) != "time" && lies_within(lead.dimensions, time.dimensions))
    return false;
  if (lead.dimensions.empty()) return plain_name(lead.name) != "forecast_period";
  return !lies_within(lead.dimensions, time.dimensions);
}

void choose_dates(const Catalogue& catalogue, std::vector<const RawArray*> dates, TimeSources& sources) {
  std::stable_sort(dates.begin(), dates.end(), [&](const RawArray* first, const RawArray* second) {
    return rank_as_valid_time(catalogue, *first) < rank_as_valid_time(catalogue, *second);
  });
  for (const RawArray* date : dates) {
    const bool beside_valid_time = sources.valid != nullptr &&
                                   plain_name(sources.valid->name) == "valid_time" &&
                                   plain_name(date->name) == "time" && sources.lead != nullptr;
    const RawArray*& role = is_named_as_start(*date) || beside_valid_time ? sources.start : sources.valid;
    if (role == nullptr) role = date;
  }
  if (sources.start == nullptr && sources.valid != nullptr && sources.lead != nullptr &&
      time_means_start(*sources.valid, *sources.lead)) {
    std::swap(sources.start, sources.valid);
  }
}

void choose_months(const Catalogue& catalogue, const Names& dimensions, TimeSources& sources) {
  for (const std::string& dimension : dimensions) {
    const RawArray* axis = catalogue.coordinate(dimension);
    if (axis == nullptr || !is_numeric(axis->type) || sources.lead != nullptr) continue;
    const bool counts_months = is_named_as_lead(*axis) && is_one_of(lowercase(axis->attributes.text("units")),
                                                                    "month months year years");
    if (!counts_months && plain_name(dimension) != "forecastmonth") continue;
    if (sources.start == nullptr && sources.valid != nullptr &&
        !contains(sources.valid->dimensions, dimension))
      std::swap(sources.start, sources.valid);
    if (sources.start != nullptr) sources.months = axis;
  }
}

// What xarray's .sel(month=7) leaves of a climatology's axis. An hour alone does not make one.
std::vector<const RawArray*> climate_labels(std::vector<const RawArray*> listed, bool has_climate_axis) {
  std::erase_if(listed, [](const RawArray* array) {
    const std::string unit = climatology_unit(array->name);
    const bool is_readable = is_numeric(array->type) || (is_text(*array) && unit == "season");
    return unit.empty() || !is_readable || !value_dimensions(*array).empty();
  });
  const auto is_hour = [](const RawArray* array) { return climatology_unit(array->name) == "hour"; };
  if (!has_climate_axis && std::all_of(listed.begin(), listed.end(), is_hour)) listed.clear();
  return listed;
}

}  // namespace

std::string climatology_unit(const std::string& dimension) {
  const std::string name = plain_name(dimension);
  if (is_one_of(name, "dayofyear day_of_year doy")) return "dayofyear";
  return is_one_of(name, "hour month season") ? name : "";
}

TimeFinder::TimeFinder(const Catalogue& catalogue) : catalogue_(catalogue) {
  for (const RawArray& array : catalogue.file().arrays) {
    if (array.type == Element::other || catalogue.is_bounds(array)) continue;
    if (holds_dates(catalogue, array) || holds_durations(array) || is_bare_lead_axis(catalogue, array)) {
      candidates_.push_back(&array);
    }
  }
}

TimeSources TimeFinder::sources_for(const RawArray& array, const Names& dimensions, bool with_months) const {
  const std::vector<const RawArray*> listed = catalogue_.listed_by(array);
  TimeSources sources;
  std::vector<const RawArray*> dates;
  for (const RawArray* candidate : candidates_) {
    if (!lies_within(value_dimensions(*candidate), dimensions)) continue;
    const bool is_axis = catalogue_.is_coordinate(*candidate);
    const bool is_listed = std::count(listed.begin(), listed.end(), candidate) > 0;
    if (candidate->attributes.text("units").starts_with("hours since 0000-00-00")) {
      if (is_axis) sources.start_hour = candidate;
    } else if (holds_dates(catalogue_, *candidate)) {
      if (is_axis || is_listed || is_named_as_valid(*candidate) || is_named_as_start(*candidate))
        dates.push_back(candidate);
    } else if ((is_axis && may_count_time(catalogue_, candidate->name)) || is_named_as_lead(*candidate) ||
               is_named_as_valid(*candidate) || (is_listed && plain_name(candidate->name) == "step")) {
      if (sources.lead == nullptr || (is_axis && !catalogue_.is_coordinate(*sources.lead)))
        sources.lead = candidate;
    }
  }
  if (dates.empty() && sources.lead != nullptr && !holds_durations(*sources.lead)) sources.lead = nullptr;
  choose_dates(catalogue_, dates, sources);
  if (with_months) choose_months(catalogue_, dimensions, sources);

  const bool has_date_axis = std::any_of(
      dates.begin(), dates.end(), [](const RawArray* date) { return !value_dimensions(*date).empty(); });
  const auto counts_climate = [](const std::string& dimension) {
    return !climatology_unit(dimension).empty();
  };
  if (!has_date_axis && std::any_of(dimensions.begin(), dimensions.end(), counts_climate)) {
    sources = {.is_climatology = true, .labels = climate_labels(listed, true)};
    std::copy_if(dimensions.begin(), dimensions.end(), std::back_inserter(sources.dimensions),
                 counts_climate);
    return sources;
  }
  for (const std::string& dimension : dimensions) {
    bool is_time = catalogue_.is_time_dimension(dimension);
    for (const RawArray* source : sources.arrays()) {
      is_time = is_time || (source != nullptr && contains(value_dimensions(*source), dimension));
    }
    if (is_time && !contains(sources.dimensions, dimension)) sources.dimensions.push_back(dimension);
  }
  if (sources == TimeSources{}) {
    sources.labels = climate_labels(listed, false);
    sources.is_climatology = !sources.labels.empty();
  }
  return sources;
}

}  // namespace ensign
