#include "ensign/score.hpp"

#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "jobs/score_sources.hpp"
#include "jobs/shared_jobs.hpp"
#include "pages/scores.hpp"
#include "scoring/rule.hpp"
#include "store/sums_file.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

void keep_period(Scores& scores, const Period& period) {
  for (Series& series : scores.series) series = within(std::move(series), period);
  std::erase_if(scores.series, [](const Series& series) { return series.starts.empty(); });
  if (scores.series.empty())
    reject("--period", "no forecast starts in " + period.name, "Choose another period");
  scores.notes.push_back(fmt::format("Only the starts in {} are scored.", period.name));
  scores.maps.clear();
}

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
  return fmt::format("Scored {} at {} from {} against {}{}.", counted(fields.size(), "field"),
                     counted(leads.size(), "lead time"), counted(starts.size(), "start"), scores.truth,
                     scores.missing_valid_times > 0 ? missing : "");
}

}  // namespace

Report score(const ScoreOptions& options, const Comm& comm) {
  const std::vector<std::string> inputs = scoring_inputs({options.forecast}, options.setup);
  for (const std::string& input : inputs) {
    if (!options.save_sums.empty()) protect_input(input, options.save_sums);
  }
  const std::optional<Period> period =
      options.period.empty() ? std::nullopt : std::optional(parse_period(options.period));
  Scores scores = std::move(obtain_scores({options.forecast}, options.setup, comm).front());
  if (period) keep_period(scores, *period);
  if (!options.save_sums.empty() && comm.is_root()) write_sums(options.save_sums, scores);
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
