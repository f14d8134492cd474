#include "run/fingerprint.hpp"

#include <algorithm>

#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "run/paths.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_summed = std::uintmax_t{256} << 20U;  // beyond it, size and time must do

/// Variables that differ between two logins, terminals or CI jobs, and that no model's result follows.
/// Every other one counts: a needless run is better than a stale result.
constexpr std::string_view session_variables =
    "_ PWD OLDPWD SHLVL SHELL HOSTNAME HOST TERM TERM_* COLORTERM COLUMNS LINES NO_COLOR CLICOLOR* LS_COLORS "
    "PS[0-9] PROMPT* HIST* LESS* PAGER EDITOR VISUAL MAIL MOTD_* DISPLAY WAYLAND_* WINDOW* STY TMUX* SSH_* "
    "GPG_* KRB5* XDG_* DBUS_* GNOME_* KONSOLE_* KITTY_* VSCODE_* WT_* WSL* SUDO_* TMP TMPDIR TEMP RANDOM "
    "INVOCATION_ID JOURNAL_STREAM SYSTEMD_* MAKEFLAGS MAKELEVEL MFLAGS GIT_* CI CI_* GITHUB_* GITLAB_* "
    "RUNNER_* ACTIONS_* JENKINS_* BUILD_ID BUILD_NUMBER BUILD_TAG BUILD_URL PYTEST_* SLURM* PBS_* LSB_* "
    "_Module* __LMOD* __MODULES* CUDA_VISIBLE_DEVICES";

std::string sum_of(const std::string& text) {
  return format_checksum(checksum(text));
}

/// The commit, and a checksum of the changes to tracked files. Untracked ones include ensign's own reports.
std::string git_state_of(const fs::path& directory) {
  const Reply head = ask({"git", "-C", directory, "rev-parse", "--verify", "--quiet", "HEAD"});
  if (!head.succeeded) return {};
  return head.text + sum_of(ask({"git", "--no-optional-locks", "-C", directory, "diff", "--no-ext-diff",
                                 "--full-index", "--submodule=diff", "HEAD"})
                                .text);
}

void add_environment(Fingerprint& print, const Recipe& recipe, const std::vector<std::string>& ignored) {
  std::vector<std::string> patterns = split(session_variables, ' ');
  patterns.insert(patterns.end(), ignored.begin(), ignored.end());
  for (const auto& variable : recipe.command.environment) {
    const std::string& name = variable.first;
    const auto fits = [&](const std::string& pattern) { return matches(pattern, name); };
    if (recipe.settings.contains(name) || (!looks_secret(name) && std::ranges::none_of(patterns, fits))) {
      print["the environment variable " + name] = sum_of(variable.second);
    }
  }
}

void add_machine(Fingerprint& print, const Build& build) {
  if (build.on_slurm) {
    std::string request = join(build.slurm.options, "\n");
    for (const auto& [name, value] : build.slurm.resources) {
      if (name != "time" && name != "account") request += fmt::format("\n{}={}", name, value);
    }
    print["the Slurm request"] = sum_of(request);
  } else {
    static Provenance host = host_provenance();
    for (const std::string name : {"CPU", "GPU", "driver"}) print["the " + name] = sum_of(host[name]);
  }
}

}  // namespace

Fingerprinter::Fingerprinter(const RunSetup& setup, const Build& build)
    : setup_(setup), build_(build), git_state_(git_state_of(setup.config_directory)) {
  if (!build.source.empty()) git_state_ += git_state_of(setup.config_directory / build.source);
}

std::string Fingerprinter::of_path(const fs::path& path) {
  std::string stamp = stamp_of(path, setup_.work_directory);
  const std::uintmax_t size = size_of_file(path);
  if (size == 0 || (size > largest_summed && !is_executable(path))) return stamp;
  auto& [known_stamp, sum] = stamps_and_sums_[path];
  if (known_stamp != stamp) sum = format_checksum(checksum_path(path));
  known_stamp = stamp;
  return sum;
}

Fingerprint Fingerprinter::of(const Recipe& recipe, const Member& member) {
  Fingerprint print{{"the command", sum_of(shell_words(recipe.command.arguments))},
                    {"the seed", std::to_string(member.seed)},
                    {"the amplitude", format_real(member.amplitude)},
                    {"the start", member.start ? format_time(*member.start) : ""},
                    {"the output's name", recipe.output},
                    {"the list of perturbed variables", join(setup_.perturb, ",")},
                    {"the list of compiler flags", build_.flags},
                    {"the git checkout", sum_of(git_state_)}};
  add_environment(print, recipe, setup_.ignore_env);
  add_machine(print, build_);

  std::vector<fs::path> files = programs_in(recipe, 0);
  for (const Input& input : recipe.inputs) {
    print["the input " + input.name.string()] = of_path(input.source) + sum_of(input.text);
  }
  files.insert(files.end(), recipe.depends.begin(), recipe.depends.end());
  for (const fs::path& path : files) {
    print[path] = of_path(path);
    if (is_program(path)) programs_.emplace(path, print[path]);
  }
  return print;
}

void Fingerprinter::ensure_programs_unchanged() {
  for (const auto& [path, sum] : programs_) {
    if (of_path(path) == sum) continue;
    reject(path.string(), fmt::format("it changed while members of build '{}' were running", build_.name),
           "Run the same command again when the build is done");
  }
}

}  // namespace ensign
