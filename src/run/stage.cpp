#include <chrono>

#include "core/error.hpp"
#include "run/perturb.hpp"
#include "run/recipe.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

/// Dates a staged file back, so that a model that rewrites it within a tick of the clock is seen to.
void make_own(const fs::path& file) {
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::seconds(10));
}

void copy_tree(const fs::path& source, const fs::path& target, const fs::path& work_directory) {
  if (!fs::is_directory(source)) {
    fs::copy_file(source, target, fs::copy_options::overwrite_existing);
    return make_own(target);
  }
  if (fs::equivalent(source, work_directory)) return;
  fs::create_directories(target);
  for (const fs::path& entry : fs::directory_iterator(source)) {
    if (fs::exists(entry)) copy_tree(entry, target / entry.filename(), work_directory);
  }
}

void stage_input(const Input& input, const fs::path& target, const RunSetup& setup, const Member& member) {
  fs::create_directories(target.parent_path());
  fs::remove_all(target);  // a later input replaces an earlier one, and is never written through it
  switch (input.kind) {
    case Input::Kind::link: return fs::create_symlink(input.source, target);
    case Input::Kind::copy: return copy_tree(input.source, target, setup.work_directory);
    case Input::Kind::text:
      write_file(target, input.text);
      fs::permissions(target, fs::status(input.source).permissions());
      return make_own(target);
    case Input::Kind::perturbed:
      write_perturbed(input.source, target, {member.seed, member.amplitude, setup.perturb});
      return make_own(target);
  }
}

}  // namespace

void stage(const Recipe& recipe, const RunSetup& setup, const Member& member) {
  const fs::path& directory = recipe.command.directory;
  try {
    fs::remove_all(directory);
    fs::create_directories(directory);
    for (const Input& input : recipe.inputs) stage_input(input, directory / input.name, setup, member);
  } catch (const fs::filesystem_error& failure) {
    reject(directory.string(),
           fmt::format("cannot be set up ({}: {})", failure.path1().string(), failure.code().message()),
           "Check the permissions and the free space, and run the same command again");
  }
}

}  // namespace ensign
