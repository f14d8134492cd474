#include "cli/outputs.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "report/formats.hpp"
#include "system/files.hpp"

namespace ensign::cli {
namespace {

namespace fs = std::filesystem;

struct ReportOption {
  const char* name;
  Format format;
  const char* help;
};

constexpr std::array report_options{
    ReportOption{"--json", Format::json, "Write the result as JSON; - is standard output"},
    ReportOption{"--junit", Format::junit, "Write the result as JUnit XML, for a CI system"},
    ReportOption{"--markdown", Format::markdown, "Write the short report, for a pull request"},
    ReportOption{"--html", Format::html, "Write the full report as one self-contained page"},
    ReportOption{"--csv", Format::csv, "Write the numbers as CSV"}};

bool same_place(const fs::path& first, const fs::path& second) {
  std::error_code failure;
  if (fs::equivalent(first, second, failure)) return true;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(first, failure), failure);
  return !resolved.empty() && resolved == fs::weakly_canonical(fs::absolute(second, failure), failure);
}

/// `--json run*.nc` makes the first run the report's path, and a config names inputs that no argument does.
bool holds_input(const fs::path& path, Format format) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  if (path.extension() == ".toml" || (path.extension() == ".csv" && format != Format::csv)) return true;
  if (path.string().find(".zarr/") != std::string::npos) return true;
  std::string start(5, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), 5);
  const auto begins = [&](std::string_view magic) { return start.starts_with(magic); };
  return begins("CDF") || begins("\x89HDF") || begins("GRIB") || begins("\177ELF") || begins("#!");
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

Terminal standard_terminal() {
  Terminal terminal;
  if (isatty(STDOUT_FILENO) == 0) return terminal;
  winsize size{};
  terminal.width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  const char* no_colour = std::getenv("NO_COLOR");
  const char* kind = std::getenv("TERM");
  terminal.colour =
      (no_colour == nullptr || *no_colour == '\0') && (kind == nullptr || std::string_view(kind) != "dumb");
  return terminal;
}

}  // namespace

void declare_outputs(Command& command) {
  for (const ReportOption& offer : report_options) {
    const bool offered = offer.format == Format::json || offer.format == Format::html ||
                         (offer.format == Format::csv ? command.has_csv : command.judges);
    if (offered)
      command.option(fmt::format("{} FILE", offer.name), command.options<std::string>(), offer.help);
  }
}

Outputs::Outputs(const std::vector<std::string>& arguments) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    const std::string name = word.substr(0, equals);
    std::string value = word.substr(equals + 1);
    const auto* offer = std::find_if(report_options.begin(), report_options.end(),
                                     [&](const ReportOption& option) { return name == option.name; });
    if (offer == report_options.end()) {
      other_values_.push_back(value);
      for (const std::string& piece : split(value, ',')) other_values_.push_back(piece);
      continue;
    }
    if (equals == std::string::npos) {
      if (at + 1 == arguments.size() || arguments[at + 1].starts_with("--")) continue;
      value = arguments[++at];
    }
    if (!value.empty()) outputs_.push_back({name, offer->format, value});
  }
}

void Outputs::check(const Output& output) const {
  for (const Output* earlier = outputs_.data(); earlier != &output; ++earlier) {
    const bool shared = output.is_standard()
                            ? earlier->is_standard()
                            : !is_stream(output.path) && same_place(earlier->path, output.path);
    if (shared) {
      reject(output.path, fmt::format("both {} and {} would go there", earlier->option, output.option),
             "Give each report a file of its own");
    }
  }
  if (output.is_standard() || is_stream(output.path)) return;
  const auto is_output = [&](const std::string& value) {
    return !value.empty() && same_place(value, output.path);
  };
  if (holds_input(output.path, output.format) ||
      std::any_of(other_values_.begin(), other_values_.end(), is_output)) {
    reject(output.path, fmt::format("it is an input or data file, and {} would overwrite it", output.option),
           fmt::format("Put the report's own file name after {}", output.option));
  }
}

void Outputs::reserve(const Report& unfinished) const {
  for (const Output& output : outputs_) check(output);
  for (const Output& output : outputs_) {
    if (output.is_standard() || is_stream(output.path)) continue;
    write_file(output.path, unfinished.render(output.format));
  }
}

void Outputs::write(const Report& report) const {
  std::string standard = render_text(report.content(), standard_terminal());
  for (const Output& output : outputs_) {
    if (output.is_standard()) {
      standard = report.render(output.format);
    } else {
      write_file(output.path, report.render(output.format));
    }
  }
  // Last, as it cannot be taken back if a file fails.
  print_out(standard);
}

void Outputs::write_error(const Report& report) const {
  for (const Output& output : outputs_) {
    bool is_ours = false;
    try {
      check(output);
      if (output.is_standard()) {
        print_out(report.render(output.format));
        continue;
      }
      is_ours = true;
      write_file(output.path, report.render(output.format));
    } catch (const Error&) {
      // On a full disk an earlier pass cannot be replaced, but it can be emptied.
      std::error_code ignored;
      if (is_ours) fs::resize_file(output.path, 0, ignored);
    }
  }
}

void print_out(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    reject("standard output", fmt::format("cannot be written ({})", std::generic_category().message(errno)),
           "Check the pipe or file that it goes to");
  }
}

}  // namespace ensign::cli
