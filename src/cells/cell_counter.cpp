#include "cells/cell_counter.hpp"

#include <algorithm>
#include <limits>

namespace ensign {
namespace {

void add_totals(std::vector<std::uint64_t>& totals, const std::vector<std::uint64_t>& more) {
  for (std::size_t index = 0; index < totals.size(); ++index) {
    totals[index] += std::min(more[index], std::numeric_limits<std::uint64_t>::max() - totals[index]);
  }
}

}  // namespace

CellCounts::CellCounts(const CellPlan& plan)
    : candidate(plan.trials()),
      control(plan.subsamples),
      squares(plan.labellings),
      peaks(plan.labellings),
      extremity(plan.labellings > 0 ? plan.pooled : 0) {}

void CellCounts::add(const CellCounts& other) {
  cells += other.cells;
  add_totals(candidate, other.candidate);
  add_totals(control, other.control);
  add_totals(squares, other.squares);
  add_totals(extremity, other.extremity);
  for (std::size_t index = 0; index < peaks.size(); ++index)
    peaks[index] = std::max(peaks[index], other.peaks[index]);
}

}  // namespace ensign
