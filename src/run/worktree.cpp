#include "run/worktree.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "run/process.hpp"

namespace ensign {
namespace {

Reply ask_git(const std::filesystem::path& directory, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"git", "-C", directory, "-c", "core.hooksPath=/dev/null"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  // A hook that calls ensign has these set, and they would turn every command on the user's checkout.
  Environment environment = inherited_environment();
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) environment.erase(name);
  return ask(command, environment, std::nullopt);
}

std::string git_in(const std::filesystem::path& directory, const std::vector<std::string>& arguments) {
  const Reply reply = ask_git(directory, arguments);
  std::string text(trimmed(reply.text));
  if (!reply.succeeded)
    reject(directory.string(), fmt::format("`git {}` failed: {}", join(arguments, " "), text),
           "Check that git is installed, and that the config lies in a checkout that you can write to");
  return text;
}

}  // namespace

Worktree::Worktree(std::filesystem::path directory)
    : checkout_(std::move(directory)),
      prefix_(git_in(checkout_, {"rev-parse", "--show-prefix"})),
      root_(std::filesystem::canonical(checkout_ / git_in(checkout_, {"rev-parse", "--git-common-dir"})) /
            fmt::format("ensign-bisect-{}", getpid())) {
  git_in(checkout_, {"worktree", "add", "--detach", "--no-checkout", root_});
}

Worktree::~Worktree() {
  try {
    ask_git(checkout_, {"worktree", "remove", "--force", "--force", root_});
  } catch (const std::exception&) {
    return;  // what is left is outside the checkout, and `git worktree list` shows it
  }
}

std::string Worktree::commit_named(const std::string& revision) const {
  const Reply reply =
      ask_git(checkout_, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (!reply.succeeded)
    reject(checkout_.string(), fmt::format("git knows no commit '{}'", revision),
           "Check the name. A shallow clone needs `git fetch --unshallow` first");
  return std::string(trimmed(reply.text));
}

void Worktree::clean() const {
  git({"reset", "--hard"});
  git({"clean", "-ffdx"});
  if (!std::filesystem::exists(root_ / ".gitmodules")) return;
  git({"submodule", "update", "--init", "--recursive", "--force"});
  git({"submodule", "foreach", "--recursive", "git clean -ffdx"});
}

std::string Worktree::git(const std::vector<std::string>& arguments) const {
  return git_in(root_, arguments);
}

bool Worktree::git_succeeds(const std::vector<std::string>& arguments) const {
  return ask_git(root_, arguments).succeeded;
}

}  // namespace ensign
