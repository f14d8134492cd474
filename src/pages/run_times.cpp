#include "pages/run_times.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/numbers.hpp"

namespace ensign {
namespace {

std::vector<Cell> time_row(const RunTimes& times, const std::string& label) {
  std::vector<Cell> row{
      label, std::to_string(times.build.seconds.size()), format_seconds(times.typical),
      fmt::format("{} to {}", format_seconds(times.fastest), format_seconds(times.slowest))};
  const Ratio ratio = times.speed_up.value_or(Ratio{});
  row.emplace_back(times.speed_up ? format_number(ratio.value) : "");
  row.emplace_back(ratio.low && ratio.high
                       ? fmt::format("{} to {}", format_number(*ratio.low), format_number(*ratio.high))
                       : (times.speed_up ? "needs 2 runs" : ""));
  return row;
}

template <class Value>
Value by_verdict(Verdict verdict, Value pass, Value fail, Value error) {
  return verdict == Verdict::pass ? pass : verdict == Verdict::fail ? fail : error;
}

Json number_or_null(const std::optional<double>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace

Section describe_run_times(const std::vector<RunTimes>& builds, const BuildTimes& reference) {
  Table table{{"build", "runs", "run time", "range", "speed-up", "95% interval"}};
  if (const RunTimes times = judge_run_times(reference, {}); !times.build.seconds.empty()) {
    table.rows.push_back(time_row(times, reference.name + " (reference)"));
  }
  for (const RunTimes& times : builds) {
    if (!times.build.seconds.empty()) table.rows.push_back(time_row(times, times.build.name));
  }
  Section section{"Run times", {table}};
  for (const RunTimes& times : builds) {
    for (const TimeGate& gate : times.gates) {
      section.blocks.emplace_back(Paragraph{fmt::format("{}: {}.", times.build.name, gate.reason),
                                            by_verdict(gate.verdict, Tone::good, Tone::bad, Tone::warning)});
    }
  }
  return section;
}

std::vector<Check> run_time_checks(const RunTimes& times) {
  using State = Check::State;
  std::vector<Check> checks;
  checks.reserve(times.gates.size());
  for (const TimeGate& gate : times.gates) {
    checks.push_back({times.build.name, gate.name,
                      by_verdict(gate.verdict, State::passed, State::failed, State::error), gate.reason});
  }
  return checks;
}

Json run_times_json(const RunTimes& times) {
  Json json{{"seconds", times.build.seconds}};
  if (!times.build.seconds.empty()) json["typical_s"] = times.typical;
  if (times.speed_up) {
    json["speed_up"] = times.speed_up->value;
    json["speed_up_low"] = number_or_null(times.speed_up->low);
    json["speed_up_high"] = number_or_null(times.speed_up->high);
  }
  if (times.build.deadline_s && times.next_run_bound) {
    json["margin_s"] = *times.build.deadline_s - std::max(*times.next_run_bound, times.slowest);
  }
  json["gates"] = Json::array();
  for (const TimeGate& gate : times.gates) {
    json["gates"].push_back(
        {{"name", gate.name},
         {"limit", gate.limit},
         {"verdict", by_verdict<const char*>(gate.verdict, "pass", "fail", "inconclusive")},
         {"reason", gate.reason}});
  }
  return json;
}

}  // namespace ensign
