#include "jobs/score_report.hpp"

#include <fmt/core.h>

#include <set>

#include "core/text.hpp"
#include "pages/scores.hpp"

namespace ensign {
namespace {

std::string what_was_scored(const Scores& scores) {
  std::set<std::string> fields;
  std::set<Duration> leads;
  std::set<DateTime> starts;
  for (const Series& series : scores.series) {
    fields.insert(field_label(series));
    leads.insert(series.key.lead);
    for (const StartSums& sums : series.starts) starts.insert(sums.start);
  }
  const std::string missing =
      fmt::format("; the truth is missing at {}", counted(scores.missing_valid_times, "valid time"));
  const std::string unpaired =
      scores.unpaired.empty() ? ""
                              : fmt::format(" {} not be scored: see the notes.",
                                            counted(scores.unpaired.size(), "field could", "fields could"));
  return fmt::format("Scored {} at {} from {} against {}{}.{}", counted(fields.size(), "field"),
                     counted(leads.size(), "lead time"), counted(starts.size(), "start"), scores.truth,
                     scores.missing_valid_times > 0 ? missing : "", unpaired);
}

}  // namespace

Report scores_report(const Scores& scores, const std::vector<std::string>& inputs) {
  return Report({.command = "score",
                 .title = "Forecast scores",
                 .judges = false,
                 .verdict = Verdict::pass,
                 .summary = what_was_scored(scores),
                 .sections = describe_scores(scores),
                 .inputs = inputs,
                 .json = scores_json(scores),
                 .csv = scores_csv(scores)});
}

}  // namespace ensign
