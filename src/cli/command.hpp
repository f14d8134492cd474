#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "compute/comm.hpp"
#include "ensign/report.hpp"

// What a subcommand declares. The parser, the help and the shell completion are all made from this.
namespace ensign::cli {

struct Option {
  enum class Takes { nothing, one, many, one_each_time, comma_list };

  Option& required();
  /// For a list: one value each time the option is given, as in `--build a --build b`.
  Option& repeated();
  /// For a list: `--vars t,u,v`. The option may be repeated too.
  Option& commas();
  Option& choices(std::vector<std::string> valid);

  /// "--output", or "RUN" for a positional argument.
  [[nodiscard]] std::string name() const { return names.substr(names.rfind(',') + 1); }
  [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }

  std::string names;       // "-o,--output"
  std::string value_name;  // "FILE"
  std::string help;
  std::string default_value;
  Takes takes = Takes::one;
  bool is_required = false;
  std::vector<std::string> valid_values;
  std::function<void(const std::vector<std::string>&)> store;
};

double real_argument(const std::string& option, const std::string& text);
unsigned long long unsigned_argument(const std::string& option, const std::string& text,
                                     unsigned long long most);
long long signed_argument(const std::string& option, const std::string& text, long long most);
std::string show_default(double value);

template <class Value>
Value convert_argument(const std::string& option, const std::string& text) {
  if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<Value>(real_argument(option, text));
  } else if constexpr (std::is_unsigned_v<Value>) {
    return static_cast<Value>(unsigned_argument(option, text, std::numeric_limits<Value>::max()));
  } else if constexpr (std::is_integral_v<Value>) {
    return static_cast<Value>(signed_argument(option, text, std::numeric_limits<Value>::max()));
  } else {
    return Value(text);
  }
}

struct Command {
  /// The job's options struct, which lives as long as the command.
  template <class Options>
  Options& options() {
    auto made = std::make_shared<Options>();
    kept.push_back(made);
    return *made;
  }

  /// `usage` is "--alpha P", "-o,--output FILE" or, for a positional argument, "RUN".
  /// A target is a string, path or number, or an optional or vector of one. Its value now is the default.
  template <class Value>
  Option& option(const std::string& usage, Value& target, const std::string& help) {
    Option& added = add(usage, help);
    if constexpr (std::is_arithmetic_v<Value>) {
      if (target != 0) added.default_value = show_default(static_cast<double>(target));
    } else {
      added.default_value = target;
    }
    added.store = [&target, label = added.name()](const std::vector<std::string>& texts) {
      target = convert_argument<Value>(label, texts.back());
    };
    return added;
  }

  template <class Value>
  Option& option(const std::string& usage, std::optional<Value>& target, const std::string& help) {
    Option& added = add(usage, help);
    added.store = [&target, label = added.name()](const std::vector<std::string>& texts) {
      target = convert_argument<Value>(label, texts.back());
    };
    return added;
  }

  /// Takes every value up to the next option, unless it is made `repeated()` or `commas()`.
  template <class Value>
  Option& option(const std::string& usage, std::vector<Value>& target, const std::string& help) {
    Option& added = add(usage, help);
    added.takes = Option::Takes::many;
    added.store = [&target, label = added.name()](const std::vector<std::string>& texts) {
      target.clear();
      for (const std::string& text : texts) target.push_back(convert_argument<Value>(label, text));
    };
    return added;
  }

  /// Sets `target` to `value` when given.
  void flag(const std::string& usage, bool& target, const std::string& help, bool value = true);

  Option& add(const std::string& usage, const std::string& help);

  std::string name;
  std::string purpose;                            // one line, for the list of commands
  std::string details;                            // further paragraphs of --help
  std::vector<std::string> examples;              // whole command lines
  bool judges = false;                            // offers --junit, --markdown and --html
  bool has_csv = false;                           // offers --csv, which writes the report's `csv`
  std::function<Report()> run;                    // under mpirun, on the root alone
  std::function<Report(const Comm&)> run_shared;  // in its place, on every rank

  std::deque<Option> declared;
  std::vector<std::shared_ptr<void>> kept;
};

}  // namespace ensign::cli
