#pragma once

#include <cstddef>
#include <string>
#include <vector>
#include "ensign/bisect.hpp"
#include "gate/build_result.hpp"

namespace ensign {

struct JudgedCommit {
  enum class Mark { good, bad, skip };
  std::string commit;
  std::string subject;
  Mark mark = Mark::skip;
  BuildResult result;
};

/// As `git bisect` spells it.
std::string mark_name(JudgedCommit::Mark mark);

struct Bisection {
  std::vector<JudgedCommit> commits;  // in the order in which they were tried
  std::size_t first_bad = 0;          // among those
  std::vector<std::string> inputs;
};

/// Rejects ends that are not as the user says, and a search in which skipped commits hide the first bad one.
Bisection bisect_commits(const BisectOptions& options);

}  // namespace ensign
