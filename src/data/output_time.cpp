#include "data/output_time.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

bool is_undated(const OutputTime& time) {
  return !time.valid && !time.lead;
}

/// The places on the axis that one word picks.
std::vector<std::size_t> places_of(const std::vector<OutputTime>& axis, const std::string& word) {
  const auto number = word == "last" ? -1.0 : parse_number(word);
  const auto duration = number ? std::nullopt : parse_duration(word);
  const auto date = number ? std::nullopt : parse_time(word);
  if (word != "all" && !duration && !date && !(number && *number == std::floor(*number))) {
    reject("time", fmt::format("'{}' is not an output time", word),
           "Give an index from 0, a lead time such as 6h, a date, 'last' or 'all'");
  }
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < axis.size(); ++place) {
    const bool counted_to = number == static_cast<double>(place) ||
                            number == static_cast<double>(place) - static_cast<double>(axis.size());
    if (word == "all" || counted_to || (duration && axis[place].lead == duration) ||
        (date && axis[place].valid == date)) {
      places.push_back(place);
    }
  }
  return places;
}

}  // namespace

OutputTime time_of(const Variable& variable, std::size_t step) {
  const TimeStep& time = variable.times[step];
  return {time.valid, time.lead, time.number.value_or(step)};
}

bool holds_time(const std::vector<OutputTime>& times, const OutputTime& time) {
  return std::ranges::any_of(times, [&](const OutputTime& other) { return same_time(other, time); });
}

bool same_time(const OutputTime& a, const OutputTime& b) {
  if (is_undated(a) && is_undated(b)) return a.index == b.index;
  const bool dated = a.valid && b.valid;
  const bool led = a.lead && b.lead;
  return (dated || led) && (!dated || a.valid == b.valid) && (!led || a.lead == b.lead);
}

std::string short_label(const OutputTime& time) {
  if (time.lead) return format_duration(*time.lead);
  return time.valid ? format_time(*time.valid) : fmt::format("step {}", time.index);
}

std::string describe(const std::vector<OutputTime>& times) {
  const auto label = [](const OutputTime& time) {
    return time.valid && time.lead ? fmt::format("{} ({})", format_time(*time.valid), short_label(time))
                                   : short_label(time);
  };
  if (times.empty()) return "no output time";
  if (times.size() > 3) {
    return fmt::format("{} times from {} to {}", times.size(), label(times.front()), label(times.back()));
  }
  std::vector<std::string> labels(times.size());
  std::transform(times.begin(), times.end(), labels.begin(), label);
  return listed(labels);
}

std::vector<OutputTime> time_axis(const std::vector<const Variable*>& variables) {
  std::set<std::tuple<std::optional<DateTime>, std::optional<Duration>, std::size_t>> found;
  for (const auto* variable : variables) {
    for (std::size_t index = 0; variable->has_time && index < variable->times.size(); ++index) {
      const auto time = time_of(*variable, index);
      found.emplace(time.valid, time.lead, is_undated(time) ? time.index : 0);
    }
  }
  std::vector<OutputTime> axis;
  for (const auto& [valid, lead, index] : found) {
    const OutputTime time{valid, lead, valid || lead ? axis.size() : index};
    if (axis.empty() || !same_time(axis.back(), time)) axis.push_back(time);
  }
  return axis;
}

std::optional<std::size_t> find_time(const Variable& variable, const OutputTime& time) {
  for (std::size_t index = 0; index < variable.times.size(); ++index) {
    if (same_time(time_of(variable, index), time)) return index;
  }
  return std::nullopt;
}

TimeChoice::TimeChoice(const std::vector<OutputTime>& axis, const std::vector<std::string>& words,
                       const std::string& run) {
  std::set<std::size_t> places;
  for (const auto& typed : words.empty() ? std::vector<std::string>{"last"} : words) {
    const std::string word(trimmed(typed));
    const auto picked = places_of(axis, word);
    const bool fits_timeless = word == "last" || word == "all" || word == "0" || word == "-1";
    if (picked.empty() && !(axis.empty() && fits_timeless)) {
      reject(
          run, fmt::format("it has no output at time {}: it holds {}", word, describe(axis)),
          parse_duration(word) && !axis.empty() && !axis.front().lead
              ? "The file does not say when the run started, so give the time as a date, or an index from 0"
              : "Check that the run finished, or choose another time, by its date or its index from 0");
    }
    all_ |= word == "all" || (axis.empty() && fits_timeless);
    last_ |= word == "last" || word == "-1";
    places.insert(picked.begin(), picked.end());
  }
  for (const auto place : places) times_.push_back(axis[place]);
}

bool TimeChoice::holds(const OutputTime& time, bool is_last_of_variable) const {
  return all_ || (last_ && is_last_of_variable) || holds_time(times_, time);
}

}  // namespace ensign
