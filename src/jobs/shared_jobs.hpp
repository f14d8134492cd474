#pragma once

#include "compute/comm.hpp"
#include "ensign/compare.hpp"
#include "ensign/probe.hpp"
#include "ensign/score.hpp"
#include "ensign/scorecard.hpp"
#include "ensign/summarize.hpp"

// The jobs whose work ranks can share. Only the root's report counts.
namespace ensign {

Report compare(const CompareOptions& options, const Comm& comm);
Report probe(const ProbeOptions& options, const Comm& comm);
Report score(const ScoreOptions& options, const Comm& comm);
Report scorecard(const ScorecardOptions& options, const Comm& comm);
Report summarize(const SummarizeOptions& options, const Comm& comm);

}  // namespace ensign
