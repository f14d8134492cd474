#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ensign {

/// What a run was made with, as names and values: "commit", "executable checksum", "OMP_NUM_THREADS".
using Provenance = std::map<std::string, std::string>;

/// This host's part: ensign's version, host, CPU, GPU, driver and the allow-listed environment.
Provenance host_provenance();

/// The variables on the allow-list, less any whose name suggests a secret.
Provenance reportable_settings(const std::map<std::string, std::string>& environment);
bool looks_secret(const std::string& variable);

/// The commit that a checkout is at, and whether it has changes; nothing outside a git checkout.
std::string commit_of(const std::filesystem::path& directory);

/// Whether the model's executable, or one in `depends`, differs.
bool programs_differ(const Provenance& reference, const Provenance& candidate);

struct ProvenanceChange {
  std::string name;
  std::string reference;  // empty where it was not set
  std::string candidate;
};

std::vector<ProvenanceChange> provenance_changes(const Provenance& reference, const Provenance& candidate);

}  // namespace ensign
