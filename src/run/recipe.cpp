#include "run/recipe.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <cstdlib>
#include "core/error.hpp"
#include "core/text.hpp"
#include "run/paths.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool has_script_extension(const fs::path& path) {
  constexpr std::array extensions{".py", ".sh", ".bash", ".csh", ".ksh", ".jl", ".R", ".pl"};
  return std::find(extensions.begin(), extensions.end(), path.extension()) != extensions.end();
}

/// As it was saved, since only the model knows which encoding and line ends it wants.
std::string read_template(const fs::path& path) {
  std::string bytes = read_bytes(path);
  if (placeholders_in(bytes) == placeholders_in(read_text(path))) return bytes;
  reject(path.string(), "its placeholders cannot be filled in, as it is saved as UTF-16 or UTF-32",
         "Save it as UTF-8");
}

/// Ensign's own directory ends the PATH, so that the programs installed with it are found.
Environment environment_with(const Environment& settings) {
  Environment environment = settings;
  environment.merge(inherited_environment());
  environment.emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
  std::error_code failure;
  const fs::path self = fs::read_symlink("/proc/self/exe", failure);
  if (!failure) environment["PATH"] += ':' + self.parent_path().string();
  return environment;
}

fs::path find_program(const std::string& name, const fs::path& config_directory,
                      const Environment& environment, const std::string& where) {
  const bool bare = name.find('/') == std::string::npos;
  if (bare) {
    if (fs::path found = find_on_path(name, environment.at("PATH")); !found.empty()) return found;
  }
  fs::path path = config_directory / (name.starts_with("./") ? name.substr(2) : name);
  if (is_executable(path)) return path;
  if (is_there(path)) {
    reject(where, fmt::format("{} is not an executable file", path.string()),
           "Run chmod +x on it, or name its interpreter first");
  }
  if (!bare) {
    reject(where, fmt::format("the program {} is not found", path.string()),
           "Build it, or correct its path, which starts at the config's directory");
  }
  reject(where,
         fmt::format("the program '{}' is not found on the PATH, beside ensign or beside the config", name),
         name.find(' ') == std::string::npos ? "Install it, or give its path"
                                             : "Make each argument an item of its own in the list");
}

class RecipeWriter {
 public:
  RecipeWriter(const RunSetup& setup, const Build& build, const Batch& batch, const Member& member,
               const Place& place)
      : setup_(setup),
        build_(build),
        member_(member),
        where_(fmt::format("build '{}'", build.name)),
        placeholders_{batch.placeholders, member.start} {
    recipe_.command.directory = place.directory;
    const char* python = std::getenv("ENSIGN_PYTHON");  // set by the Python package's `ensign`
    placeholders_.values.insert({{"seed", std::to_string(member.seed)},
                                 {"amplitude", format_real(member.amplitude)},
                                 {"member", std::to_string(member.number)},
                                 {"build", build.name},
                                 {"config_dir", setup.config_directory},
                                 {"dir", place.directory},
                                 {"python", python == nullptr ? "python3" : python},
                                 {"gpu", place.gpu}});
  }

  Recipe write() && {
    add_inputs(build_.copy, Input::Kind::copy);
    add_inputs(build_.link, Input::Kind::link);
    add_initial_state();
    const bool own_templates = member_.start && build_.forecast_templates;
    add_inputs(own_templates ? *build_.forecast_templates : build_.templates, Input::Kind::text);
    check_input_names();
    for (const std::string& pattern : build_.depends) {
      for (const fs::path& path : sources(pattern)) recipe_.depends.push_back(path);
    }
    add_command();
    const bool own_output = member_.start && !build_.forecast_output.empty();
    recipe_.output = fill(own_output ? build_.forecast_output : build_.output);
    return std::move(recipe_);
  }

 private:
  [[nodiscard]] std::string fill(const std::string& text) const { return placeholders_.fill(text, where_); }

  [[nodiscard]] std::vector<fs::path> sources(const std::string& pattern) const {
    const std::string filled = fill(pattern);
    std::vector<fs::path> paths = find_matches(setup_.config_directory, filled);
    if (paths.empty()) {
      reject(where_, fmt::format("its input {} is not found", (setup_.config_directory / filled).string()),
             "Correct the path, which starts at the config's directory");
    }
    for (fs::path& path : paths) {
      if (!path.has_filename()) path = path.parent_path();
    }
    return paths;
  }

  void add_inputs(const std::vector<StagedFile>& files, Input::Kind kind) {
    for (const StagedFile& file : files) {
      for (const fs::path& source : sources(file.source)) {
        fs::path name = fs::path(fill(file.name)).lexically_normal();
        if (!name.has_filename() || name == ".") name = (name / source.filename()).lexically_normal();
        Input input{kind, source, name};
        if (kind == Input::Kind::text)
          input.text = placeholders_.fill(read_template(source), source.string());
        recipe_.inputs.push_back(std::move(input));
      }
    }
  }

  /// The perturbed copy takes the place of a copy of, or link to, the initial state.
  void add_initial_state() {
    const fs::path& state = setup_.initial_state;
    if (state.empty()) return;
    if (!is_there(state)) reject(state.string(), "the initial state is not found", "Correct initial_state");
    placeholders_.values["initial_state"] = state;
    recipe_.depends.push_back(state);
    if (setup_.perturb.empty() || (member_.start && member_.amplitude == 0)) return;

    fs::path name = state.filename();
    for (const Input& input : recipe_.inputs) {
      if (fs::equivalent(input.source, state)) name = input.name;
    }
    std::erase_if(recipe_.inputs, [&](const Input& input) { return input.name == name; });
    recipe_.inputs.push_back(
        {member_.amplitude == 0 ? Input::Kind::copy : Input::Kind::perturbed, state, name});
    placeholders_.values["initial_state"] = recipe_.command.directory / name;
  }

  void check_input_names() const {
    for (const Input& input : recipe_.inputs) {
      if (!lies_within(input.name, ".") || input.name == "." || input.name == member_log) {
        reject(where_, fmt::format("an input cannot be named '{}'", input.name.string()),
               "Give it another name, inside the member's directory");
      }
      for (const Input& link : recipe_.inputs) {
        if (link.kind == Input::Kind::link && link.name != input.name && lies_within(input.name, link.name)) {
          reject(where_,
                 fmt::format("'{}' would be written through the link '{}', which all members share",
                             input.name.string(), link.name.string()),
                 "Copy that directory, or link its files one by one");
        }
      }
    }
  }

  [[nodiscard]] bool is_staged(const fs::path& path) const {
    const fs::path& directory = recipe_.command.directory;
    return std::any_of(recipe_.inputs.begin(), recipe_.inputs.end(), [&](const Input& input) {
      return lies_within(directory / path, directory / input.name);
    });
  }

  [[nodiscard]] std::string program(const std::string& name) const {
    if (is_staged(name)) return (recipe_.command.directory / name).lexically_normal();
    return find_program(name, setup_.config_directory, recipe_.command.environment, where_);
  }

  /// `python3 model.py` and `mpirun ./model` name programs too, which are not in the member's directory.
  [[nodiscard]] std::string argument(const std::string& text) const {
    const fs::path path = setup_.config_directory / text;
    const bool names_program = has_script_extension(path)
                                   ? is_there(path)
                                   : text.find('/') != std::string::npos && is_executable(path);
    return names_program && !is_staged(text) ? path.string() : text;
  }

  void add_command() {
    for (const auto& [name, value] : build_.env) recipe_.settings[name] = fill(value);
    recipe_.command.environment = environment_with(recipe_.settings);
    recipe_.command.environment["PWD"] = recipe_.command.directory;
    recipe_.command.timeout_s = build_.timeout_s;
    recipe_.prefix_length = build_.prefix.size();

    const std::vector<std::string>& command = member_.start ? build_.forecast_command : build_.command;
    if (command.empty()) {
      reject(where_, member_.start ? "it has no forecast_command" : "it has no command",
             "Add one to the config");
    }
    for (const std::vector<std::string>* words : {&build_.prefix, &command}) {
      for (const std::string& word : *words) {
        recipe_.command.arguments.push_back(&word == words->data() ? program(fill(word))
                                                                   : argument(fill(word)));
      }
    }
  }

  const RunSetup& setup_;
  const Build& build_;
  const Member& member_;
  std::string where_;
  Placeholders placeholders_;
  Recipe recipe_;
};

}  // namespace

Recipe make_recipe(const RunSetup& setup, const Build& build, const Batch& batch, const Member& member,
                   const Place& place) {
  return RecipeWriter(setup, build, batch, member, place).write();
}

Command compile_command(const RunSetup& setup, const Build& build) {
  const std::string where = fmt::format("build '{}'", build.name);
  const Placeholders placeholders{{{"build", build.name}, {"config_dir", setup.config_directory}}};
  const auto is_known = [&](const std::string& name) { return placeholders.values.contains(name); };
  Environment settings{{"PWD", setup.config_directory}};
  for (const auto& [name, value] : build.env) {
    if (std::ranges::all_of(placeholders_in(value), is_known))
      settings[name] = placeholders.fill(value, where);
  }
  Command command{{}, setup.config_directory, environment_with(settings)};
  for (const std::string& word : build.compile) command.arguments.push_back(placeholders.fill(word, where));
  command.arguments[0] =
      find_program(command.arguments[0], setup.config_directory, command.environment, where);
  return command;
}

bool uses_placeholder(const Build& build, const fs::path& config_directory, const std::string& name) {
  std::vector<std::string> texts = build.prefix;
  texts.insert(texts.end(), build.command.begin(), build.command.end());
  for (const auto& setting : build.env) texts.push_back(setting.second);
  for (const auto* files : {&build.copy, &build.link, &build.templates}) {
    for (const StagedFile& file : *files) texts.push_back(file.source);
  }
  for (const StagedFile& file : build.templates) {
    for (const fs::path& path : find_matches(config_directory, file.source))
      texts.push_back(read_template(path));
  }
  return std::ranges::count(placeholders_in(join(texts, "\n")), name) > 0;
}

bool is_program(const fs::path& path) {
  return size_of_file(path) > 0 && (is_executable(path) || has_script_extension(path));
}

std::vector<fs::path> programs_in(const Recipe& recipe, std::size_t first) {
  const Command& command = recipe.command;
  std::vector<fs::path> programs;
  for (const std::string& argument : std::span(command.arguments).subspan(first)) {
    fs::path path = (command.directory / argument).lexically_normal();
    for (const Input& input : recipe.inputs) {
      if (path == command.directory / input.name) path = input.source;
    }
    if (lies_within(path, command.directory)) path = find_on_path(argument, command.environment.at("PATH"));
    if (is_program(path)) programs.push_back(path);
  }
  return programs;
}

}  // namespace ensign
