#include "ensign/compare.hpp"

#include <algorithm>
#include <optional>

#include "compute/gpu.hpp"
#include "compute/ranks.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "workflow/compare/describe.hpp"
#include "workflow/compare/map_file.hpp"
#include "workflow/compare/map_plot.hpp"

namespace ensign {
namespace {

void check_compare_options(const CompareOptions& options) {
  const std::vector<std::string> tests{"mann-whitney", "ks", "pop-ect"};
  if (std::ranges::count(tests, options.test) == 0)
    reject("--test", fmt::format("there is no test '{}'", options.test), suggest(options.test, tests));
  if (options.reference.empty() || options.candidate.empty()) {
    reject("compare", "it needs a reference and a candidate",
           "Give the runs of each with --reference and --candidate");
  }
  if (!(options.cell_alpha > 0 && options.cell_alpha < 1)) {
    reject("--cell-alpha", fmt::format("{} is no level of a test", options.cell_alpha),
           "Give a number between 0 and 1, such as 0.05");
  }
  if (!(options.pass_share > 0 && options.pass_share <= 1)) {
    reject("--pass-share", fmt::format("{} is no share that a field could fail by", options.pass_share),
           "Give one above 0 and up to 1, such as 0.9");
  }
  parse_memory(options.memory);
  parse_device(options.device);
}

void protect_runs(const Comparison& comparison, const CompareOptions& options) {
  for (const std::string& path : comparison.inputs) protect_input(path, options.maps);
  for (const RunOutput& run : comparison.runs) {
    for (const std::string& path : run.dataset->files) protect_input(path, options.maps);
  }
  if (!options.grid_file.empty()) protect_input(options.grid_file, options.maps);
}

}  // namespace

Report compare(const CompareOptions& options) {
  check_compare_options(options);
  const Comparison comparison = plan_comparison(options);
  std::optional<MapFile> map_file;
  if (!options.maps.empty() && is_root_rank()) {
    protect_runs(comparison, options);
    map_file.emplace(comparison, options);
  }
  FindingsBuilder builder(comparison, options);
  WorstMaps worst(comparison);
  const std::string device = count_tiles(comparison, options, [&](const CountedTile& tile) {
    const std::optional<FieldFinding> finding = builder.add(tile);
    if (!is_root_rank()) return;
    worst.add(tile);
    if (map_file) map_file->add(tile);
    if (!finding) return;
    worst.end_field(*finding);
    if (map_file) map_file->end_field(*finding);
  });
  const CellFindings findings = builder.finish();
  if (map_file) map_file->close();
  return describe_comparison(comparison, options, findings, worst.plots(), device);
}

}  // namespace ensign
