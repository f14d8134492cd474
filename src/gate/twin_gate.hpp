#pragma once

#include <optional>
#include "consistency/judgement.hpp"
#include "gate/build_result.hpp"
#include "gate/build_runner.hpp"

namespace ensign {

/// Runs the build with its parent's seeds, and adds runs while the twin test is undecided. Absent if the
/// seeds turn out not to pair. Throws RunFailure and Error.
std::optional<Judgement> judge_by_twins(BuildRunner& runner, const BuildConfig& build,
                                        const Reference& parent, BuildResult& result);

}  // namespace ensign
