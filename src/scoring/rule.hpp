#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ensign/scoring_setup.hpp"
#include "scoring/metrics.hpp"

// The parts of a SignOffRule, parsed.
namespace ensign {

/// Rejects bad margins, headline patterns or periods, so that a job can do so before its work.
void check_rule(const SignOffRule& rule);

/// METRIC:VARIABLE:LEVEL:LEAD_HOURS:REGION. A level or lead time may be a range, as in 72-120.
class ScorePattern {
 public:
  /// `setting` is for messages.
  ScorePattern(std::string text, std::string setting);

  [[nodiscard]] bool fits(const SeriesKey& key, Metric metric) const;
  /// Rejects a pattern that fits none of them.
  void require_fit(const Scores& scores) const;

 private:
  std::string text_;
  std::string setting_;
  std::vector<std::string> parts_;
  std::vector<Metric> metrics_;
};

class Margins {
 public:
  /// Rejects a pattern that fits none of `scores`, if it has any.
  Margins(const SignOffRule& rule, const Scores& scores);

  /// The largest loss that the rule accepts, as loss_of() measures it.
  [[nodiscard]] double of(const SeriesKey& key, Metric metric) const;

 private:
  double rmse_;
  double acc_;
  std::vector<std::pair<ScorePattern, double>> particular_;
};

/// Which scores must be shown to be within their margins.
class Headline {
 public:
  /// Rejects a pattern that fits none of `scores`. With no patterns it is RMSE, ACC and CRPS: in every
  /// region, or with `globe_only` over the globe if that was scored.
  Headline(const SignOffRule& rule, const Scores& scores, bool globe_only);
  [[nodiscard]] bool holds(const SeriesKey& key, Metric metric) const;

 private:
  std::vector<ScorePattern> patterns_;
};

/// The starts of a season in any year, or of a run of days.
struct Period {
  std::string name;
  std::optional<int> season;  // 0 for DJF
  DateTime from;
  DateTime to;

  [[nodiscard]] bool holds(const DateTime& start) const;
};

/// The name of all periods together.
inline constexpr const char* pooled_period = "pooled";

/// From DJF, MAM, JJA, SON, FROM/TO or NAME=FROM/TO.
Period parse_period(const std::string& text);
/// The rule's, or the four seasons.
std::vector<Period> periods_of(const SignOffRule& rule);
/// The names of the periods that a card must have.
std::vector<std::string> required_periods(const SignOffRule& rule);

/// Keeps the starts that lie in any of `periods`.
Series within(Series series, std::span<const Period> periods);

}  // namespace ensign
