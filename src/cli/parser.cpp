// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.hpp"

#include <CLI/CLI.hpp>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign::cli {
namespace {

std::string see_help(const Command& command) {
  return fmt::format("See 'ensign {} --help'", command.name);
}

CLI::Option* register_option(CLI::App& app, const Option& option) {
  if (option.takes == Option::Takes::nothing) return app.add_flag(option.names)->disable_flag_override();
  // CLI11 allows only some characters in a positional argument's name, and "REF.nc" has others.
  const std::string names =
      option.is_positional() ? fmt::format("positional{}", app.get_options().size()) : option.names;
  CLI::Option* added = app.add_option(names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.takes == Option::Takes::many) added->expected(1, -1)->allow_extra_args();
  return added;
}

void reject_leftovers(const Command& command, const std::vector<std::string>& leftovers) {
  for (const std::string& word : leftovers) {
    if (word == "--") continue;
    if (!word.starts_with('-')) reject(word, "this argument is one too many", see_help(command));
    std::vector<std::string> names;
    for (const Option& option : command.declared) {
      if (!option.is_positional()) names.push_back(option.name());
    }
    const std::string name = word.substr(0, word.find('='));
    reject(name, fmt::format("'ensign {}' has no such option", command.name), suggest(name, names));
  }
}

std::vector<std::string> values_of(const Option& option, const std::vector<std::string>& given) {
  if (option.takes != Option::Takes::comma_list) return given;
  std::vector<std::string> values;
  for (const std::string& piece : split(join(given, ","), ',')) {
    if (!trimmed(piece).empty()) values.emplace_back(trimmed(piece));
  }
  if (values.empty()) values.emplace_back();
  return values;
}

void check_values(const Command& command, const Option& option, const std::vector<std::string>& values) {
  if (option.takes == Option::Takes::one && values.size() > 1) {
    reject(option.name(), "it is given more than once", "Give it once");
  }
  for (const std::string& value : values) {
    // An unset shell variable must not fall back on a default.
    if (value.empty()) reject(option.name(), "its value is empty", see_help(command));
    if (value.starts_with("--") && !option.is_positional()) {
      reject(option.name(), fmt::format("its {} is missing before {}", option.value_name, value),
             see_help(command));
    }
    const auto& valid = option.valid_values;
    if (!valid.empty() && std::find(valid.begin(), valid.end(), value) == valid.end()) {
      reject(option.name(), fmt::format("'{}' is not known", value), suggest(value, valid));
    }
  }
}

}  // namespace

void parse_arguments(const Command& command, const std::vector<std::string>& arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> parsed;
  for (const Option& option : command.declared) parsed.push_back(register_option(app, option));
  try {
    std::vector<std::string> last_first(arguments.rbegin(), arguments.rend());
    app.parse(last_first);
  } catch (const CLI::ParseError& error) {
    reject("ensign " + command.name, error.what(), see_help(command));
  }
  reject_leftovers(command, app.remaining());

  for (std::size_t at = 0; at < parsed.size(); ++at) {
    const Option& option = command.declared[at];
    if (parsed[at]->count() == 0) continue;
    const auto values = values_of(option, parsed[at]->results());
    check_values(command, option, values);
    option.store(values);
  }
  for (std::size_t at = 0; at < parsed.size(); ++at) {
    const Option& option = command.declared[at];
    if (option.is_required && parsed[at]->count() == 0) {
      reject("ensign " + command.name, option.name() + " is missing", see_help(command));
    }
  }
}

}  // namespace ensign::cli
