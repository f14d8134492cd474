#pragma once

#include <filesystem>
#include <string>
#include "ensign/report.hpp"

namespace ensign {

struct BisectOptions {
  std::filesystem::path config = "ensign.toml";  // in a git checkout
  std::string build;
  std::string good;  // revisions, as git takes them
  std::string bad;
};

/// Finds the first commit at which the build fails its consistency test. It works in a git worktree of its
/// own. Throws Error if it finds none.
ENSIGN_API Report bisect(const BisectOptions& options);

}  // namespace ensign
