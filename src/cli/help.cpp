#include "cli/help.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/text.hpp"
#include "report/characters.hpp"

namespace ensign::cli {
namespace {

constexpr std::size_t help_width = 100;

std::string help_entry(const std::string& term, const std::string& meaning, std::size_t indent) {
  std::string head = "  " + term;
  std::string text;
  if (head.size() + 2 > indent) text = std::exchange(head, "") + "\n";
  for (const std::string& line : wrapped(meaning, help_width - indent)) {
    text += fmt::format("{:{}}{}\n", std::exchange(head, ""), indent, line);
  }
  return text;
}

std::string usage_of(const Option& option, const std::string& names) {
  std::string usage = names;
  if (option.takes == Option::Takes::nothing) return usage;
  if (!option.is_positional()) usage += " " + option.value_name;
  if (usage.ends_with("...")) return usage;
  if (option.takes == Option::Takes::many) usage += "...";
  if (option.takes == Option::Takes::comma_list) usage += ",...";
  return usage;
}

std::string meaning_of(const Option& option) {
  std::vector<std::string> notes;
  if (!option.valid_values.empty()) notes.push_back(join(option.valid_values, ", "));
  if (!option.default_value.empty()) notes.push_back("default: " + option.default_value);
  if (option.takes == Option::Takes::one_each_time) notes.emplace_back("may be repeated");
  return notes.empty() ? option.help : fmt::format("{} ({})", option.help, join(notes, "; "));
}

std::string synopsis(const Command& command) {
  std::string line = "Usage: ensign " + command.name;
  for (const Option& option : command.declared) {
    const std::string usage = usage_of(option, option.name());
    if (option.is_required) line += " " + usage;
    if (!option.is_required && option.is_positional()) line += " [" + usage + "]";
  }
  return line + " [OPTION]...\n";
}

std::string completion_case(const Command& command) {
  std::string names = "--help";
  std::string values;
  for (const Option& option : command.declared) {
    if (option.is_positional()) continue;
    names += " " + option.name();
    if (option.valid_values.empty()) continue;
    values += fmt::format("      [[ $previous == {} ]] && words='{}'\n", option.name(),
                          join(option.valid_values, " "));
  }
  return fmt::format("    {})\n{}      [[ $current == -* ]] && words='{}'\n      ;;\n", command.name, values,
                     names);
}

}  // namespace

std::string program_help(const std::vector<Command>& commands) {
  std::string text =
      "ensign tells whether a changed build of a weather or climate model is the same model, forecasts as\n"
      "well, and is fast enough.\n\nUsage: ensign COMMAND [ARGUMENT]...\n\nCommands:\n";
  for (const Command& command : commands) text += help_entry(command.name, command.purpose, 15);
  return text +
         "\nOptions:\n"
         "  -h, --help   Show this; after a command, show its options and examples\n"
         "  --version    Show the version\n"
         "  --completion Print the completion script for bash\n"
         "\nExit status: 0 pass or done, 1 fail, 2 could not judge.\n"
         "\nExample:\n  ensign init demo && ensign verify demo/ensign.toml\n";
}

std::string command_help(const Command& command) {
  std::string text = join(wrapped(command.purpose, help_width), "\n") + "\n\n" + synopsis(command);
  if (!command.details.empty()) text += "\n" + join(wrapped(command.details, help_width), "\n") + "\n";
  for (const bool positional : {true, false}) {
    std::string entries;
    for (const Option& option : command.declared) {
      if (option.is_positional() != positional) continue;
      entries += help_entry(usage_of(option, join(split(option.names, ','), ", ")), meaning_of(option), 27);
    }
    if (!entries.empty()) text += (positional ? "\nArguments:\n" : "\nOptions:\n") + entries;
  }
  text += command.judges ? "\nExit status: 0 pass, 1 fail, 2 could not judge.\n"
                         : "\nExit status: 0 done, 2 error.\n";
  text += command.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

std::string bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + " ";
    cases += completion_case(command);
  }
  return fmt::format(R"(# Completion of ensign for bash, as 'ensign --completion' prints it.
_ensign() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD == 1)) && words='{}--help --version --completion'
  # With no words to offer, bash goes on to file names.
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _ensign ensign
)",
                     cases, names);
}

}  // namespace ensign::cli
