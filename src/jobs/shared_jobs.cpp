#include "jobs/shared_jobs.hpp"

namespace ensign {

Report compare(const CompareOptions& options) {
  return compare(options, Comm());
}
Report probe(const ProbeOptions& options) {
  return probe(options, Comm());
}
Report score(const ScoreOptions& options) {
  return score(options, Comm());
}
Report scorecard(const ScorecardOptions& options) {
  return scorecard(options, Comm());
}
Report summarize(const SummarizeOptions& options) {
  return summarize(options, Comm());
}

}  // namespace ensign
