#pragma once

#include <map>
#include <string>
#include <vector>

namespace ensign {

/// What a run was made with, as names and values: "commit", "executable checksum", "OMP_NUM_THREADS".
using Provenance = std::map<std::string, std::string>;

/// This host's part: ensign's version, host, CPU, GPU, driver and the allow-listed environment.
Provenance host_provenance();

struct ProvenanceChange {
  std::string name;
  std::string reference;  // empty where it was not set
  std::string candidate;
};

std::vector<ProvenanceChange> provenance_changes(const Provenance& reference, const Provenance& candidate);

}  // namespace ensign
