#include "run/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "run/mentions.hpp"
#include "run/paths.hpp"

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

bool is_binary(const fs::path& path) {
  std::array<char, 4> magic{};
  std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
  return std::string_view(magic.data(), magic.size()) == "\177ELF";
}

std::string libraries_stamp(const fs::path& binary, const Environment& environment) {
  std::string stamps;
  for (const std::string& line : split(ask({"ldd", binary}, environment).text, '\n')) {
    const std::size_t first = line.find('/');  // "libm.so.6 => /lib/libm.so.6 (0x7f...)"
    if (first == std::string::npos) continue;
    const std::string library = line.substr(first, line.rfind(" (") - first);
    stamps += library + stamp_of(library);
  }
  return sum_of(stamps);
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

std::string first_difference(const Fingerprint& before, const Fingerprint& now) {
  const std::vector<ProvenanceChange> changes = provenance_changes(before, now);
  return changes.empty() ? "" : changes.front().name;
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

const Fingerprint& Fingerprinter::program_parts(const fs::path& path, const Environment& environment) {
  const auto [entry, is_new] = programs_.try_emplace(path, Program{stamp_of(path)});
  Fingerprint& parts = entry->second.parts;
  if (!is_new) return parts;
  parts[path] = of_path(path);
  if (is_binary(path)) {
    parts["a library of " + path.string()] = libraries_stamp(path, environment);
    return parts;
  }
  for (const fs::path& named : programs_in_script(path, environment)) {
    if (is_system_tool(named)) {
      parts[named] = stamp_of(named);
    } else {
      Fingerprint more = program_parts(named, environment);
      parts.merge(more);
    }
  }
  return parts;
}

Fingerprint Fingerprinter::of(const Recipe& recipe, const Member& member) {
  Fingerprint print{{"the command", sum_of(shell_words(recipe.command.arguments))},
                    {"the seed", std::to_string(member.seed)},
                    {"the amplitude", format_real(member.amplitude)},
                    {"the start", member.start ? format_time(*member.start) : ""},
                    {"the output's name", recipe.output},
                    {"the list of perturbed variables", join(setup_.perturb, ",")},
                    {"the list of compiler flags", build_.flags}};
  add_environment(print, recipe, setup_.ignore_env);
  add_machine(print, build_);

  std::set<fs::path> files = mentioned_paths(recipe);
  for (const fs::path& path : programs_in_command(recipe, 0, setup_.config_directory)) files.insert(path);
  for (const Input& input : recipe.inputs) {
    print["the input " + input.name.string()] = of_path(input.source) + sum_of(input.text);
    files.insert(input.source);
  }
  for (const fs::path& path : recipe.depends) {
    print[path] = of_path(path);
    files.insert(path);
  }
  for (const fs::path& path : files) {
    if (!is_program(path)) continue;
    const Fingerprint& parts = program_parts(path, recipe.command.environment);
    print.insert(parts.begin(), parts.end());
  }
  return print;
}

std::string Fingerprinter::size_and_sum(const fs::path& path) {
  return fmt::format("{} {}", size_of_file(path), of_path(path));
}

Fingerprint Fingerprinter::named_files(const Recipe& recipe) {
  Fingerprint print;
  for (const fs::path& path : mentioned_paths(recipe)) {
    std::error_code ignored;
    const bool is_store = fs::exists(path / ".zgroup", ignored) || fs::exists(path / "zarr.json", ignored);
    if (is_store || size_of_file(path) > 0) print[path] = size_and_sum(path);
  }
  return print;
}

void Fingerprinter::drop_logs(Fingerprint& named_files) {
  std::erase_if(named_files, [](const auto& file) {
    const std::size_t old_size = std::stoull(file.second);
    const std::uintmax_t size = size_of_file(file.first);
    if (size <= old_size || size > largest_summed) return false;
    return file.second == fmt::format("{} {}", old_size, sum_of(read_bytes(file.first).substr(0, old_size)));
  });
}

std::string Fingerprinter::changed_file(const Fingerprint& named_files) {
  for (const auto& [path, before] : named_files) {
    if (size_and_sum(path) != before) return path;
  }
  return {};
}

void Fingerprinter::ensure_programs_unchanged() const {
  for (const auto& [path, program] : programs_) {
    if (stamp_of(path) == program.stamp) continue;
    std::error_code ignored;
    if (fs::exists(path, ignored) && format_checksum(checksum_path(path)) == program.parts.at(path)) continue;
    reject(path.string(), fmt::format("it changed while members of build '{}' were running", build_.name),
           "Run the same command again when the build is done");
  }
}

}  // namespace ensign
