#include "ensign/init.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "jobs/init/templates.hpp"
#include "model_templates.hpp"
#include "report/content.hpp"
#include "run/paths.hpp"
#include "run/placeholders.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

/// The config is read from its own directory, so a path that starts here is made absolute.
std::string anchored(const std::string& path) {
  if (path.empty() || path.find("://") != std::string::npos) return path;
  if (find_matches(fs::current_path(), path).empty()) reject(path, "there is no such file", "Check the path");
  return fs::weakly_canonical(fs::absolute(path));
}

/// A template's [scoring] table is commented out with "#> " until there is a truth to score against.
std::string with_scoring(std::string_view text, const TemplateData& data) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    if (!line.starts_with("#> ")) continue;
    line.erase(0, 3);
    const bool is_climatology = line.starts_with("climatology = ");
    if (data.era5.empty() || (is_climatology && data.climatology.empty())) {
      line.insert(0, "# ");
    } else if (is_climatology) {
      line = "climatology = " + toml_string(data.climatology);
    } else if (line.starts_with("truth = ")) {
      line = "truth = " + toml_string(data.era5);
    }
  }
  return join(lines, "\n");
}

std::string template_text(const std::string& name, const TemplateData& data) {
  if (name == "swm") return swm_template(data);
  std::vector<std::string> names{"swm"};
  for (const ModelTemplate& model : model_templates) {
    names.emplace_back(model.name);
    if (name != model.name) continue;
    if (!data.era5.empty() && model.text.find("#> truth") == std::string_view::npos) {
      reject("--era5", fmt::format("the {} template makes no forecasts to score", name),
             "Leave it out, and copy [scoring] from the generic template");
    }
    return with_scoring(model.text, data);
  }
  reject("--template", fmt::format("there is no template '{}'", name), suggest(name, names));
}

}  // namespace

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += code < 0x20 || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string toml_argument(std::string_view text) {
  Placeholders doubled;
  for (const std::string& name : placeholders_in(text)) doubled.values[name] = "{{" + name + "}}";
  return toml_string(doubled.fill(text, text));
}

Report init(const InitOptions& options) {
  const fs::path file =
      options.directory.extension() == ".toml" ? options.directory : options.directory / "ensign.toml";
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(file, ignored))) {
    reject(file.string(), "it exists already", "Choose another directory, or delete it first");
  }
  if (options.era5.empty() && !options.climatology.empty()) {
    reject("--climatology", "it has no use without a truth to score against", "Add --era5 PATH");
  }
  const std::string text =
      template_text(options.template_name, {anchored(options.era5), anchored(options.climatology)});
  const bool has_script = options.template_name == "python";
  if (has_script) {
    const fs::path script = file.parent_path() / "model.py";
    if (fs::exists(fs::symlink_status(script, ignored)))
      reject(script.string(), "it exists already", "Choose another directory, or move it first");
    write_file(script, python_script);
  }
  write_file(file, text);

  Report::Content content{
      .command = "init", .title = "New config", .judges = false, .verdict = Verdict::pass};
  content.summary =
      fmt::format("Wrote {}. {}: ensign verify {}", file.string(),
                  options.template_name == "swm" || has_script ? "Next" : "Adapt it to your model, then run",
                  shell_words({file}));
  content.json = {{"config", file.string()}, {"template", options.template_name}};
  return Report(std::move(content));
}

}  // namespace ensign
