#pragma once

#include <filesystem>
#include <string>
#include <vector>
namespace ensign {

/// A second working tree of the user's repository, which goes away with this object. It lies inside the
/// repository's own directory, so that compute nodes can reach it and the user's checkout stays as it is. Its
/// calls throw Error where git fails.
class Worktree {
 public:
  /// `directory` is any in the user's checkout.
  explicit Worktree(std::filesystem::path directory);
  Worktree(const Worktree&) = delete;
  Worktree& operator=(const Worktree&) = delete;
  ~Worktree();

  /// The full name of a revision, as the user's checkout understands it.
  [[nodiscard]] std::string commit_named(const std::string& revision) const;

  /// What stands for the constructor's `directory`.
  [[nodiscard]] std::filesystem::path directory() const { return (root_ / prefix_).lexically_normal(); }

  /// Leaves nothing but the files of the commit that is checked out, so that no program of another can be
  /// taken for its own.
  void clean() const;

  /// Runs git in the worktree, and returns what it prints.
  std::string git(const std::vector<std::string>& arguments) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] bool git_succeeds(const std::vector<std::string>& arguments) const;

 private:
  std::filesystem::path checkout_;
  std::filesystem::path prefix_;
  std::filesystem::path root_;
};

}  // namespace ensign
