#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cells/cell_counter.hpp"
#include "cells/comparison.hpp"
#include "cells/deviations.hpp"
#include "cells/envelope.hpp"
#include "compute/comm.hpp"

// Reads the fields a tile at a time and counts them, on all ranks.
namespace ensign {

/// Cells of one field, numbered level by level.
struct TileRange {
  std::size_t field = 0;
  std::size_t first = 0;
  std::size_t cells = 0;
};

/// What reading found in one run, held against the first run's mask.
struct RunAudit {
  std::uint64_t checksum = 0;
  std::size_t infinite = 0;
  std::size_t missing = 0;   // where the first run has a value
  std::size_t unmasked = 0;  // values where the first run has none
};

struct CountedTile {
  TileRange range;
  CellCounts counts;
  Envelope envelope;
  Deviations deviations;
  std::vector<RunAudit> audits;  // by run
  std::vector<CellResult> cells;

  void serialize(auto& archive) { archive(range, counts, envelope, deviations, audits, cells); }
};

/// Reads "200M", "1.5GiB" and the like; a bare number is megabytes.
std::size_t parse_memory(const std::string& text);

/// Hands `take` every tile in order, on every rank. Returns the device that this rank counted on.
std::string count_tiles(const Comparison& comparison, const CompareOptions& options, const Comm& comm,
                        const std::function<void(const CountedTile&)>& take);

}  // namespace ensign
