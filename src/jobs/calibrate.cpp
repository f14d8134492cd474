#include "ensign/calibrate.hpp"

#include "consistency/narrowing.hpp"
#include "consistency/rules.hpp"
#include "core/error.hpp"
#include "pages/calibration.hpp"
#include "store/pycect.hpp"
#include "store/reference_file.hpp"

namespace ensign {

Report calibrate(const CalibrateOptions& options) {
  rule_of(options.rule);
  if (options.references.empty())
    reject("calibrate", "there is no reference", "Name one, or one per output time");
  constexpr std::size_t most_draws = 10'000'000;
  if (options.draws && (*options.draws == 0 || *options.draws > most_draws)) {
    reject("--draws", fmt::format("{} is out of range", *options.draws),
           fmt::format("Give a number from 1 to {}", most_draws));
  }
  // All are read first, so that a bad path doesn't wait for the others' draws.
  std::vector<Reference> references;
  references.reserve(options.references.size());
  for (const auto& path : options.references)
    references.push_back(narrowed(read_reference(path), with_exclude_lists(options.features)));
  std::vector<Calibration> calibrations;
  calibrations.reserve(references.size());
  for (const Reference& reference : references)
    calibrations.push_back(calibrate_reference(reference, options));
  mark_saturation(calibrations);
  return describe_calibrations(calibrations, options.rule.alpha);
}

}  // namespace ensign
