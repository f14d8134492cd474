#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "ensign/verify.hpp"
#include "workflow/consistency/baseline.hpp"
#include "workflow/consistency/selection.hpp"
#include "workflow/gate/accepted.hpp"

namespace ensign {

Report make_reference(const ReferenceOptions& options) {
  if (options.accept && trimmed(*options.accept).empty()) {
    reject("--accept", "it needs a reason, which the reference records", "Say why the baseline changes");
  }
  Workbench bench(read_config(options.config));
  const auto& config = bench.config();
  const auto accepted = obtain_reference(
      bench,
      {.members = options.members.value_or(config.reference.members), .replace_because = options.accept});
  const auto& reference = accepted.reference;
  const std::size_t members = reference.members.runs.size();

  auto content = describe_reference(narrowed(reference, config.test.features), "reference");
  content.sections.push_back({"History", {Bullets{reference.history}}});
  if (!bench.retries().empty()) content.sections.push_back({"Retries", {Bullets{bench.retries()}}});
  content.json["retries"] = bench.retries();
  content.json["members_run"] = accepted.members_run;
  content.json["members_reused"] = members - accepted.members_run;
  content.json["written"] = accepted.written;
  content.summary =
      accepted.written
          ? fmt::format("Wrote {}, with {}: {} run and {} reused.", reference.name,
                        counted(members, "member"), accepted.members_run, members - accepted.members_run)
          : fmt::format("Kept {}, the accepted baseline, with {}. To replace it, use --accept \"why\".",
                        reference.name, counted(members, "member"));
  return Report(std::move(content));
}

}  // namespace ensign
