#include "run/mentions.hpp"

#include <algorithm>
#include <array>

#include "core/files.hpp"
#include "core/text.hpp"
#include "run/paths.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_script = std::uintmax_t{1} << 20U;

/// The pieces of a script or an argument that could be paths.
std::vector<std::string> path_words(std::string text) {
  for (char& letter : text) {
    if (std::string_view("\t\n\"'`=:;,(){}<>|&$").find(letter) != std::string_view::npos) letter = ' ';
  }
  std::vector<std::string> words = split(text, ' ');
  std::set<std::string> seen{""};
  std::erase_if(words, [&](const std::string& word) { return !seen.insert(word).second; });
  return words;
}

/// A word may be a path from `beside`, the rest of one after $HERE, a Python module or a command.
void add_programs(const std::string& text, const fs::path& beside, const std::string& search_path,
                  std::vector<fs::path>& programs) {
  for (const std::string& word : path_words(text)) {
    const std::size_t slash = word.find('/');
    std::vector<fs::path> paths{beside / word, beside / word.substr(slash + 1), beside / (word + ".py")};
    if (slash == std::string::npos) paths.push_back(find_on_path(word, search_path));
    for (const fs::path& path : paths) {
      if (is_program(path)) programs.push_back(path.lexically_normal());
    }
  }
}

bool is_interpreter_or_launcher(const fs::path& path) {
  constexpr std::array patterns{"python", "python[23]*", "julia",    "Rscript", "perl",
                                "bash",   "zsh",         "tcsh",     "uv",      "*conda",
                                "*mamba", "mpirun*",     "mpiexec*", "srun",    "ensign"};
  const auto fits = [&](const char* pattern) { return matches(pattern, path.filename()); };
  return !has_script_extension(path) && std::ranges::any_of(patterns, fits);
}

}  // namespace

bool is_program(const fs::path& path) {
  return size_of_file(path) > 0 && (is_executable(path) || has_script_extension(path));
}

bool is_system_tool(const fs::path& path) {
  return path.parent_path() == "/usr/bin" || path.parent_path() == "/bin";
}

std::set<fs::path> mentioned_paths(const Recipe& recipe) {
  std::vector<std::string> texts = recipe.command.arguments;
  for (const auto& setting : recipe.settings) texts.push_back(setting.second);
  for (const Input& input : recipe.inputs) texts.push_back(input.text);
  std::set<fs::path> paths;
  for (const std::string& text : texts) {
    std::vector<std::string> words = path_words(text);
    words.insert(words.end(), {text, text.substr(text.find('=') + 1)});
    for (const char quote : {'"', '\''}) {
      for (const std::string& quoted : split(text, quote)) words.push_back(quoted);
    }
    for (const std::string& word : words) {
      const bool outside = word.starts_with('/') && !lies_within(word, recipe.command.directory);
      if (outside && !word.starts_with("/proc/") && !word.starts_with("/dev/")) paths.insert(word);
    }
  }
  return paths;
}

std::vector<fs::path> programs_in_command(const Recipe& recipe, std::size_t first,
                                          const fs::path& config_directory) {
  const Command& command = recipe.command;
  std::vector<fs::path> programs;
  for (std::size_t at = first; at < command.arguments.size(); ++at) {
    fs::path path = (command.directory / command.arguments[at]).lexically_normal();
    for (const Input& input : recipe.inputs) {
      if (path == command.directory / input.name) path = input.source;
    }
    if (!lies_within(path, command.directory) && is_program(path)) {
      programs.push_back(path);
    } else {
      add_programs(command.arguments[at], config_directory, command.environment.at("PATH"), programs);
    }
  }
  return programs;
}

std::vector<fs::path> programs_in_script(const fs::path& script, const Environment& environment) {
  std::vector<fs::path> programs;
  if (size_of_file(script) > largest_script || is_system_tool(script) || is_interpreter_or_launcher(script)) {
    return programs;
  }
  add_programs(read_bytes(script), script.parent_path(), environment.at("PATH"), programs);
  return programs;
}

fs::path model_program(const Recipe& recipe, const fs::path& config_directory) {
  const std::vector<fs::path> programs = programs_in_command(recipe, recipe.prefix_length, config_directory);
  for (const fs::path& program : programs) {
    if (!is_system_tool(program) && !is_interpreter_or_launcher(program)) return program;
  }
  return programs.empty() ? fs::path() : programs.front();
}

}  // namespace ensign
