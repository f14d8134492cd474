#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/text.hpp"
#include "gate/config/tables.hpp"

namespace ensign {
namespace {

constexpr std::size_t most_starts = 100'000;

void add_start_range(const Setting& range, std::set<DateTime>& starts) {
  range.allow_keys("from to every_hours");
  const DateTime from = range["from"].required("2025-12-01T00:00:00Z").as_date();
  const DateTime to = range["to"].required("2026-02-23T00:00:00Z").as_date();
  if (to < from) range["to"].refuse("is before from", "Swap them");
  const Setting every = range["every_hours"];
  const double step = std::round(3600 * (every ? every.as_positive() : 24));
  const double steps = std::floor(static_cast<double>(elapsed(from, to).count()) / step);
  if (!(steps < most_starts)) {
    range.refuse(fmt::format("holds over {} starts", most_starts), "Shorten it, or raise every_hours");
  }
  for (int index = 0; index <= steps; ++index)
    starts.insert(advance(from, Duration(std::llround(index * step))));
}

std::vector<DateTime> read_starts(const Setting& setting) {
  std::set<DateTime> starts;
  for (const Setting& item : setting.as_list()) {
    if (item.kind == Setting::Kind::table) {
      add_start_range(item, starts);
    } else {
      starts.insert(item.as_date());
    }
  }
  if (starts.empty()) setting.refuse("is empty", "List at least one date");
  return {starts.begin(), starts.end()};
}

std::vector<double> read_leads(const Setting& setting) {
  std::set<double> leads;
  for (const Setting& item : setting.as_list()) {
    if (item.as_number() < 0 || item.number > 1e7)
      item.refuse("is " + item.text, "Give hours after the start");
    leads.insert(item.number);
  }
  if (leads.empty() || *leads.rbegin() == 0)
    setting.refuse("holds no lead time above 0", "List some, as in [24, 72]");
  return {leads.begin(), leads.end()};
}

/// From a list of NAME=VALUE, or from a table, whose values may be { from, to }.
std::vector<std::string> read_pairs(const Setting& setting) {
  if (setting.kind != Setting::Kind::table) return setting.as_texts();
  std::vector<std::string> pairs;
  for (const Setting& entry : setting.items) {
    if (entry.kind != Setting::Kind::table) {
      pairs.push_back(fmt::format("{}={}", entry.name, entry.as_text()));
      continue;
    }
    entry.allow_keys("from to");
    const auto day = [&](const char* key) {
      return split(format_time(entry[key].required("2025-12-01").as_date()), 'T')[0];
    };
    pairs.push_back(fmt::format("{}={}/{}", entry.name, day("from"), day("to")));
  }
  return pairs;
}

/// From a list of NAME=NUMBERS, or from a table whose values are numbers or lists of them.
std::vector<std::string> read_numbers(const Setting& setting) {
  if (setting.kind != Setting::Kind::table) return setting.as_texts();
  std::vector<std::string> pairs;
  for (const Setting& entry : setting.items) {
    std::vector<std::string> numbers;
    for (const Setting& item : entry.as_list()) numbers.push_back(fmt::format("{}", item.as_number()));
    pairs.push_back(entry.name + "=" + (numbers.empty() ? "none" : join(numbers, ",")));
  }
  return pairs;
}

std::vector<std::string> read_regions(const Setting& setting) {
  std::vector<std::string> regions = read_pairs(setting);
  if (regions.empty()) setting.refuse("is empty", "List at least one region, or leave it out");
  for (std::string& region : regions) {
    const std::size_t equals = region.find('=');
    if (equals == std::string::npos) continue;
    const std::string value = region.substr(equals + 1);
    const bool is_box = parse_number(split(value, ':')[0]).has_value();
    if (!is_box) region = region.substr(0, equals + 1) + (setting.directory / value).string();
  }
  return regions;
}

double read_margin(const Setting& setting, double fallback) {
  if (!setting) return fallback;
  if (setting.as_number() < 0) setting.refuse("is negative", "Give the loss that is accepted, such as 0.01");
  return setting.number;
}

void read_truth(const Setting& table, const RunSetup& run, const Build& defaults, ScoringConfig& scoring) {
  if (const Setting label = table["truth_label"]) scoring.setup.truth_label = label.as_text();
  const Setting command = table["truth_command"];
  if (!command) {
    const Setting truth = table["truth"].required("\"era5.zarr\"");
    for (const Setting& item : truth.as_list()) scoring.setup.truth.push_back(item.as_path());
    if (scoring.setup.truth.empty()) truth.refuse("is empty", "Name the files of the truth");
    if (const Setting output = table["truth_output"])
      output.refuse("has no use without truth_command", "Remove it");
    return;
  }
  if (table["truth"]) command.refuse("cannot be used together with truth", "Keep one of them");
  Build& build = scoring.truth_build.emplace(defaults);
  build.name = "truth";
  read_forecast(command, table["truth_output"].required("\"out.nc\""), run, build);
  if (scoring.setup.truth_label.empty()) scoring.setup.truth_label = "a model run (truth_command)";
}

void read_sign_off(const Setting& table, ScoringConfig& scoring) {
  SignOffRule& rule = scoring.rule;
  rule.rmse_margin = read_margin(table["rmse_margin"], rule.rmse_margin);
  rule.acc_margin = read_margin(table["acc_margin"], rule.acc_margin);
  if (rule.acc_margin >= 2)
    table["acc_margin"].refuse("is so wide that no ACC could fail", "Use one such as 0.01");
  rule.headline = table["headline"].as_texts();
  rule.periods = read_pairs(table["periods"]);
  rule.margins = read_numbers(table["margins"]);
  if (const Setting pool = table["pool"]) rule.pooled = pool.as_boolean();
  if (const Setting rerun = table["rerun"]) scoring.rerun = rerun.as_path();
  rule.required_periods = table["required_periods"].as_texts();
  if (const Setting gate = table["gate"]) {
    using Gate = ScoringConfig::Gate;
    const std::string name = gate.as_choice({"auto", "margin", "scorecard"});
    scoring.gate = name == "margin" ? Gate::margin : name == "scorecard" ? Gate::scorecard : Gate::automatic;
    if (scoring.gate == Gate::margin && (!rule.required_periods.empty() || !scoring.rerun.empty())) {
      gate.refuse("is \"margin\", which cannot hold required_periods or a rerun", "Use \"scorecard\"");
    }
  }
}

}  // namespace

ScoringConfig read_scoring(const Setting& table, const RunSetup& setup, const Build& defaults) {
  table.allow_keys(
      "truth truth_command truth_output truth_label climatology starts lead_hours variables levels regions "
      "convention regrid grid map rmse_margin acc_margin headline periods required_periods gate "
      "margins pool rerun thresholds sampling orography same_period");
  ScoringConfig scoring;
  read_truth(table, setup, defaults, scoring);
  scoring.starts =
      read_starts(table["starts"].required("{ from = 2025-12-01, to = 2026-02-23, every_hours = 24 }"));
  ScoringSetup& scores = scoring.setup;
  scores.lead_hours = read_leads(table["lead_hours"].required("[24, 72, 120]"));
  if (const Setting climatology = table["climatology"]) scores.climatology = climatology.as_path();
  scores.variables = table["variables"].as_texts();
  for (const Setting& level : table["levels"].as_list()) scores.levels.push_back(level.as_number());
  if (const Setting regions = table["regions"]) scores.regions = read_regions(regions);
  if (const Setting convention = table["convention"])
    scores.convention = convention.as_choice({"wb2", "wbx", "wmo"});
  if (const Setting regrid = table["regrid"]) scores.regrid = regrid.as_positive();
  if (const Setting grid = table["grid"]) scores.grid_file = grid.as_path();
  scores.map = read_pairs(table["map"]);
  scores.thresholds = read_numbers(table["thresholds"]);
  if (const Setting sampling = table["sampling"])
    scores.sampling = sampling.as_choice({"nearest", "bilinear"});
  if (const Setting orography = table["orography"]) scores.orography = orography.as_path();
  if (const Setting same = table["same_period"]) scores.same_period = same.as_boolean();
  read_sign_off(table, scoring);
  return scoring;
}

}  // namespace ensign
