#include "store/reference_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "ensign/consistency.hpp"
#include "store/layout_file.hpp"
#include "store/pycect.hpp"

namespace ensign {
namespace {

constexpr int reference_version = 1;

std::vector<double> read_finite(const NetcdfGroup& group, const std::string& name, std::size_t size,
                                const std::string& file) {
  auto values = read_array<double>(group, name, size, file);
  if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); })) {
    reject_damaged_reference(file, name + " holds NaN or Inf");
  }
  return values;
}

template <class Value>
void deal_rows(const std::vector<Value>& rows, std::vector<Run>& runs, std::vector<Value> Run::*member) {
  const std::size_t width = rows.size() / runs.size();
  for (std::size_t run = 0; run < runs.size(); ++run) {
    (runs[run].*member).assign(rows.data() + run * width, rows.data() + (run + 1) * width);
  }
}

void write_members(const NetcdfFile& file, const std::vector<Run>& runs) {
  file.add_dimension("member", runs.size());
  write_array(file, "member_name", {"member"}, column_of(runs, &Run::name));
  write_array(file, "value", {"member", "feature"}, rows_of(runs, &Run::values));
  if (!runs[0].sum_checksums.empty())
    write_array(file, "digest", {"member", "field"}, rows_of(runs, &Run::sum_checksums));
  if (!runs[0].checksums.empty())
    write_array(file, "checksum", {"member", "field"}, rows_of(runs, &Run::checksums));
}

std::vector<Run> read_members(const NetcdfFile& file, const Layout& layout, const std::string& name) {
  std::vector<Run> runs;
  for (const auto& member :
       read_array<std::string>(file, "member_name", file.dimension("member").value_or(0), name)) {
    runs.push_back({.name = member, .resolutions = column_of(layout.fields, &Field::resolution)});
  }
  if (runs.empty()) reject_damaged_reference(name, "it has no members");
  deal_rows(read_finite(file, "value", runs.size() * layout.features.size(), name), runs, &Run::values);
  for (const auto& [variable, member] :
       {std::pair{"digest", &Run::sum_checksums}, std::pair{"checksum", &Run::checksums}}) {
    if (!file.has_variable(variable)) continue;
    deal_rows(read_array<std::uint64_t>(file, variable, runs.size() * layout.fields.size(), name), runs,
              member);
  }
  return runs;
}

void write_recipe(const NetcdfFile& file, const EnsembleRecipe& recipe) {
  file.set("build", recipe.build);
  file.set("precision", recipe.precision);
  file.set("amplitude", recipe.amplitude);
  file.set("seed", std::to_string(recipe.seed));
  file.set("initial_state_checksum", recipe.initial_state);
  file.set("perturbed_variables", recipe.perturbed_variables);
  write_array(file, "member_seed", {"member"}, recipe.seeds);
  write_array(file, "member_seconds", {"member"}, recipe.seconds);
}

EnsembleRecipe read_recipe(const NetcdfFile& file, std::size_t members, const std::string& name) {
  return {.build = file.text("build").value_or(""),
          .precision = file.text("precision").value_or(""),
          .amplitude = file.number("amplitude").value_or(0),
          .seed = std::strtoll(file.text("seed").value_or("").c_str(), nullptr, 10),
          .seeds = read_array<std::int32_t>(file, "member_seed", members, name),
          .seconds = read_finite(file, "member_seconds", members, name),
          .initial_state = file.text("initial_state_checksum").value_or(""),
          .perturbed_variables = file.text("perturbed_variables").value_or("")};
}

void write_tolerance(const NetcdfGroup& group, const ToleranceBaseline& baseline) {
  write_layout(group, baseline.layout);
  write_array(group, "unperturbed", {"feature"}, baseline.unperturbed);
  write_array(group, "largest_distance", {"feature"}, baseline.largest_distance);
}

ToleranceBaseline read_tolerance(const NetcdfGroup& group, const std::string& name) {
  ToleranceBaseline baseline{read_layout(group, name)};
  baseline.unperturbed = read_finite(group, "unperturbed", baseline.layout.features.size(), name);
  baseline.largest_distance = read_finite(group, "largest_distance", baseline.layout.features.size(), name);
  return baseline;
}

void write_provenance(const NetcdfFile& file, const std::map<std::string, std::string>& provenance) {
  using Entry = std::pair<std::string, std::string>;
  const std::vector<Entry> entries(provenance.begin(), provenance.end());
  file.add_dimension("provenance", entries.size());
  write_array(file, "provenance_name", {"provenance"}, column_of(entries, &Entry::first));
  write_array(file, "provenance_value", {"provenance"}, column_of(entries, &Entry::second));
}

std::map<std::string, std::string> read_provenance(const NetcdfFile& file, const std::string& name) {
  const std::size_t count = file.dimension("provenance").value_or(0);
  const auto names = read_array<std::string>(file, "provenance_name", count, name);
  const auto values = read_array<std::string>(file, "provenance_value", count, name);
  std::map<std::string, std::string> provenance;
  for (std::size_t index = 0; index < count; ++index) provenance[names[index]] = values[index];
  return provenance;
}

Reference read_own_reference(const NetcdfFile& file, const std::string& name) {
  if (file.text("ensign_format") != "reference") {
    reject(name, "it is neither an ensign reference nor a PyCECT summary",
           "Make a reference with `ensign summarize` or `ensign reference`");
  }
  const auto version = file.number("format_version");
  if (!version) reject_damaged_reference(name, "it has no format version");
  if (*version != reference_version) {
    reject(name,
           fmt::format("its format has version {}, and this ensign reads {}", *version, reference_version),
           "Upgrade ensign");
  }
  Reference reference{
      .name = name, .members = {read_layout(file, name)}, .provenance = read_provenance(file, name)};
  reference.members.runs = read_members(file, reference.members.layout, name);
  if (file.has_variable("member_seed"))
    reference.recipe = read_recipe(file, reference.members.runs.size(), name);
  if (const auto group = file.group("tolerance")) reference.tolerance = read_tolerance(*group, name);
  if (const auto history = file.text("history")) reference.history = split(*history, '\n');
  return reference;
}

}  // namespace

Reference read_reference(const std::filesystem::path& path) {
  const auto file = NetcdfFile::open(path);
  const auto name = path.string();
  auto reference = is_pycect_summary(file) ? read_pycect_summary(file, name) : read_own_reference(file, name);
  reference.is_closed = true;
  if (reference.members.runs.size() < 2) reject(name, "it has only one member", "Make it from an ensemble");
  return reference;
}

void ReferenceEnsemble::save(const std::filesystem::path& path) const {
  write_reference(path, *reference_);
}

ReferenceEnsemble ReferenceEnsemble::load(const std::filesystem::path& path) {
  return ReferenceEnsemble(std::make_shared<const Reference>(read_reference(path)));
}

void write_reference(const std::filesystem::path& path, const Reference& reference) {
  const auto file = NetcdfFile::create(path);
  file.set("title", std::string("ensign reference ensemble"));
  file.set("ensign_format", std::string("reference"));
  file.set("format_version", reference_version);
  file.set("history", join(reference.history, "\n"));
  write_layout(file, reference.members.layout);
  write_members(file, reference.members.runs);
  write_provenance(file, reference.provenance);
  if (reference.recipe) write_recipe(file, *reference.recipe);
  if (reference.tolerance) write_tolerance(file.add_group("tolerance"), *reference.tolerance);
  file.close();
}

}  // namespace ensign
