#include "run/provenance.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/text.hpp"
#include "run/gpus.hpp"
#include "run/process.hpp"
#include "system/host.hpp"

namespace ensign {
namespace {

std::string value_or_empty(const Provenance& provenance, const std::string& name) {
  const auto found = provenance.find(name);
  return found == provenance.end() ? "" : found->second;
}

}  // namespace

bool looks_secret(const std::string& variable) {
  constexpr std::array hints{"*token*", "*secret*",  "*passw*", "*_pass", "*_pwd",    "*credential*",
                             "*key*",   "*private*", "*auth*",  "*jwt*",  "*cookie*", "*licen[sc]e*"};
  const std::string name = lowercase(variable);
  return std::any_of(hints.begin(), hints.end(), [&](const char* hint) { return matches(hint, name); });
}

Provenance reportable_settings(const std::map<std::string, std::string>& environment) {
  constexpr std::array allowed{"OMP_*", "NCCL_*", "UCX_*", "MPICH_*", "CUDA_*", "NVIDIA_TF32_OVERRIDE"};
  Provenance settings;
  for (const auto& setting : environment) {
    const auto fits = [&](const char* pattern) { return matches(pattern, setting.first); };
    const bool holds_login = matches("*://*@*", setting.second);
    if (std::any_of(allowed.begin(), allowed.end(), fits) && !looks_secret(setting.first) && !holds_login) {
      settings.insert(setting);
    }
  }
  return settings;
}

Provenance host_provenance() {
  Provenance provenance = reportable_settings(inherited_environment());
  utsname system{};
  uname(&system);
  provenance["ensign"] = ENSIGN_VERSION;
  provenance["host"] = system.nodename;
  provenance["system"] = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
  if (const std::string cpu = cpu_model(); !cpu.empty()) provenance["CPU"] = cpu;
  if (const Gpus& gpus = visible_gpus(); !gpus.names.empty()) {
    const std::set<std::string> kinds(gpus.names.begin(), gpus.names.end());
    provenance["GPU"] = join({kinds.begin(), kinds.end()}, ", ");
    provenance["driver"] = gpus.driver;
  }
  return provenance;
}

std::string commit_of(const std::filesystem::path& directory) {
  const Reply head = ask({"git", "-C", directory, "rev-parse", "--verify", "--quiet", "HEAD"});
  if (!head.succeeded) return {};
  const Reply changes =
      ask({"git", "--no-optional-locks", "-C", directory, "status", "--porcelain", "--untracked-files=no"});
  return fmt::format("{}{}", trimmed(head.text), changes.text.empty() ? "" : " with uncommitted changes");
}

bool programs_differ(const Provenance& reference, const Provenance& candidate) {
  return std::ranges::any_of(provenance_changes(reference, candidate), [](const ProvenanceChange& change) {
    return change.name == "executable checksum" || change.name.starts_with("checksum of ");
  });
}

std::vector<ProvenanceChange> provenance_changes(const Provenance& reference, const Provenance& candidate) {
  Provenance both = reference;
  both.insert(candidate.begin(), candidate.end());
  std::vector<ProvenanceChange> changes;
  for (const auto& entry : both) {
    ProvenanceChange change{entry.first, value_or_empty(reference, entry.first),
                            value_or_empty(candidate, entry.first)};
    if (change.reference != change.candidate) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace ensign
