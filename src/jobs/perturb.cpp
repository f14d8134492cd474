#include "ensign/perturb.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "report/content.hpp"
#include "run/perturb.hpp"

namespace ensign {

Report perturb(const PerturbOptions& options) {
  const std::vector<PerturbedVariable> variables =
      write_perturbed(options.input, options.output, {options.seed, options.amplitude, options.variables});

  Report::Content content{
      .command = "perturb", .title = "Perturbed state", .judges = false, .verdict = Verdict::pass};
  content.summary =
      fmt::format("Wrote {}, with {} perturbed.", options.output.string(), listed(options.variables));
  content.json = {
      {"output", options.output.string()}, {"seed", options.seed}, {"amplitude", options.amplitude}};
  Table table{{"variable", "valid values", "changed"}};
  for (const PerturbedVariable& variable : variables) {
    table.rows.push_back({variable.name, std::to_string(variable.valid), std::to_string(variable.changed)});
    content.json["variables"].push_back(
        {{"name", variable.name}, {"valid", variable.valid}, {"changed", variable.changed}});
  }
  content.sections.push_back({"", {table}});
  return Report(std::move(content));
}

}  // namespace ensign
