#include "scoring/rule.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

constexpr std::array season_names{"DJF", "MAM", "JJA", "SON"};
constexpr const char* pattern_form =
    "Write METRIC:VARIABLE:LEVEL:LEAD_HOURS:REGION, as in rmse:z:500:120:nh; * or a part left off fits "
    "anything";

std::vector<std::string> parse_pattern(const std::string& text) {
  std::vector<std::string> parts = split(text, ':');
  if (parts.size() > 5 || trimmed(text).empty()) {
    reject("headline", fmt::format("'{}' is not a score", text), pattern_form);
  }
  parts.resize(5);
  for (std::string& part : parts) part = trimmed(part).empty() ? "*" : std::string(trimmed(part));
  parts[0] = lowercase(parts[0]);
  if (std::ranges::none_of(judged_metrics(),
                           [&](Metric metric) { return matches(parts[0], metric_name(metric)); })) {
    reject("headline", fmt::format("'{}' does not begin with rmse, acc, mae or crps", text), pattern_form);
  }
  return parts;
}

bool fits_number(const std::string& pattern, std::optional<double> value) {
  const std::optional<double> number = parse_number(pattern);
  if (number && value) return std::abs(*number - *value) <= 1e-5 * std::abs(*value);
  return matches(pattern, value ? fmt::format("{:g}", *value) : "");
}

bool fits(const std::vector<std::string>& pattern, const SeriesKey& key, Metric metric) {
  return matches(pattern[0], metric_name(metric)) && matches(pattern[1], key.variable) &&
         fits_number(pattern[2], key.level) && fits_number(pattern[3], in_hours(key.lead)) &&
         matches(pattern[4], key.region);
}

bool fits_any(const std::vector<std::string>& pattern, const Scores& scores) {
  for (const Series& series : scores.series) {
    for (const Metric metric : judged_metrics()) {
      if (fits(pattern, series.key, metric) && estimate(series, metric, scores.convention)) return true;
    }
  }
  return false;
}

}  // namespace

void check_rule(const SignOffRule& rule) {
  for (const auto& [name, margin] :
       {std::pair("rmse_margin", rule.rmse_margin), {"acc_margin", rule.acc_margin}}) {
    if (margin >= 0 && margin < 1) continue;
    reject(name, fmt::format("{:g} is not a fraction from 0 to below 1", margin), "Write 0.01 for 1%");
  }
  for (const std::string& text : rule.headline) parse_pattern(text);
  required_periods(rule);
}

double margin_of(const SignOffRule& rule, Metric metric) {
  return sense_of(metric) == Sense::skill ? rule.acc_margin : std::log1p(rule.rmse_margin);
}

Headline::Headline(const SignOffRule& rule, const Scores& scores, bool globe_only) {
  for (const std::string& text : rule.headline) {
    if (scores.series.empty() || fits_any(patterns_.emplace_back(parse_pattern(text)), scores)) continue;
    reject("headline",
           fmt::format("'{}' fits none of the scores, which are such as {}", text,
                       series_label(scores.series[0])),
           std::string(pattern_form) + ". ACC needs a climatology, and CRPS an ensemble");
  }
  if (!patterns_.empty()) return;
  const auto is_global = [](const Series& series) { return series.key.region == "global"; };
  const std::string region = globe_only && std::ranges::any_of(scores.series, is_global) ? "global" : "*";
  patterns_ = {{"rmse", "*", "*", "*", region}, {"acc", "*", "*", "*", region}};
}

bool Headline::holds(const SeriesKey& key, Metric metric) const {
  return std::ranges::any_of(patterns_, [&](const auto& pattern) { return fits(pattern, key, metric); });
}

bool Period::holds(const DateTime& start) const {
  return season ? start.month % 12 / 3 == *season : from <= start && start <= to;
}

Period parse_period(const std::string& text) {
  for (int season = 0; season < 4; ++season) {
    if (lowercase(trimmed(text)) == lowercase(season_names.at(season)))
      return {season_names.at(season), season};
  }
  const std::size_t equals = text.find('=');
  const std::vector<std::string> ends = split(text.substr(equals == std::string::npos ? 0 : equals + 1), '/');
  const std::optional<DateTime> from = ends.size() == 2 ? parse_time(trimmed(ends[0])) : std::nullopt;
  std::optional<DateTime> to = ends.size() == 2 ? parse_time(trimmed(ends[1])) : std::nullopt;
  if (!from || !to || *to < *from || equals == 0) {
    reject("period", fmt::format("'{}' is not a period", text),
           "Write DJF, MAM, JJA, SON or NAME=FROM/TO, as in winter=2025-12-01/2026-01-15");
  }
  if (to->hour == 0 && to->minute == 0) to = DateTime{to->year, to->month, to->day, 23, 59, 59};
  return {std::string(trimmed(text.substr(0, equals))), std::nullopt, *from, *to};
}

std::vector<Period> periods_of(const SignOffRule& rule) {
  const std::vector<std::string> seasons(season_names.begin(), season_names.end());
  std::vector<Period> periods;
  for (const std::string& text : rule.periods.empty() ? seasons : rule.periods) {
    const Period period = parse_period(text);
    if (std::ranges::find(periods, period.name, &Period::name) != periods.end()) {
      reject("period", fmt::format("'{}' is given twice", period.name), "Give each a name of its own");
    }
    periods.push_back(period);
  }
  return periods;
}

std::vector<std::string> required_periods(const SignOffRule& rule) {
  std::vector<std::string> known;
  for (const Period& period : periods_of(rule)) known.push_back(period.name);
  std::vector<std::string> required;
  for (const std::string& name : rule.required_periods) {
    if (name == "all") return known;
    const auto found = std::ranges::find(known, lowercase(name), lowercase);
    if (found == known.end()) {
      reject("required periods", fmt::format("there is no period '{}'", name), suggest(name, known));
    }
    required.push_back(*found);
  }
  return required;
}

Series within(Series series, const Period& period) {
  std::erase_if(series.starts, [&](const StartSums& sums) { return !period.holds(sums.start); });
  return series;
}

}  // namespace ensign
