#include "speed/slowness.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ensign {
namespace {

double slowdown_of(const Reading& reading, double expected) {
  return reading.kind.is_link() ? reading.value / expected : expected / reading.value;
}

SpeedComparison compare_speed(const Reading& reading, double expected, const SlownessLimits& limits) {
  const double slowdown = slowdown_of(reading, expected);
  const bool slow = reading.kind.is_link()
                        ? slowdown > limits.link && reading.value - expected > link_slack_microseconds
                        : slowdown > limits.device;
  return {expected, slowdown, slow};
}

/// Fastest first.
std::vector<double> values_of_kind(const std::vector<Reading>& readings, const ReadingKind& kind) {
  std::vector<double> values;
  for (const Reading& reading : readings) {
    if (reading.kind == kind) values.push_back(reading.value);
  }
  std::ranges::sort(values);
  if (!kind.is_link()) std::ranges::reverse(values);
  return values;
}

double median_of_sorted(const std::vector<double>& values) {
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

const TypicalReading* find_typical(const std::vector<TypicalReading>& all, const ReadingKind& kind) {
  const auto found = std::ranges::find(all, kind, &TypicalReading::kind);
  return found == all.end() ? nullptr : &*found;
}

std::vector<TypicalReading> typical_readings(const std::vector<Reading>& readings) {
  std::vector<TypicalReading> all;
  for (const Reading& reading : readings) {
    if (find_typical(all, reading.kind) != nullptr) continue;
    const std::vector<double> values = values_of_kind(readings, reading.kind);
    all.push_back({reading.kind, median_of_sorted(values), values.back(), values.size()});
  }
  return all;
}

std::vector<JudgedReading> judge_readings(const std::vector<Reading>& readings,
                                          const std::vector<TypicalReading>& baseline,
                                          const SlownessLimits& limits) {
  std::vector<JudgedReading> all;
  for (const Reading& reading : readings) {
    JudgedReading& judged = all.emplace_back(JudgedReading{reading});
    std::vector<double> others = values_of_kind(readings, reading.kind);
    others.erase(std::ranges::find(others, reading.value));
    // Of two middle values the faster, so that one slow peer doesn't excuse another.
    if (!others.empty()) judged.peers = compare_speed(reading, others[(others.size() - 1) / 2], limits);
    if (const TypicalReading* stored = find_typical(baseline, reading.kind)) {
      judged.baseline = compare_speed(reading, stored->median, limits);
    }
  }
  return all;
}

void keep_faster(std::vector<Reading>& readings, const std::vector<Reading>& repeats) {
  ensure(readings.size() == repeats.size(), "a repeat measures the same things");
  for (std::size_t at = 0; at < readings.size(); ++at) {
    if (slowdown_of(repeats[at], readings[at].value) < 1) readings[at] = repeats[at];
  }
}

}  // namespace ensign
