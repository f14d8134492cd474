#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "cells/cell_counter.hpp"
#include "cells/sorted_cells.hpp"

namespace ensign {

/// The Mann-Whitney tests of one cell, a subsample to a vector lane. The cell is sorted once: a running count
/// of each subsample's reference members then gives every other member's share of U.
class SubsampleTests {
 public:
  explicit SubsampleTests(const CellPlan& plan)
      : plan_(plan), picks_(plan.batches() * plan.members()), picked_below_(plan.reference + 1) {
    for (std::size_t index = 0; index < plan.picks.size(); ++index) {
      picks_[index / subsample_batch].lanes[index % subsample_batch] =
          static_cast<std::uint8_t>(plan.picks[index]);
    }
  }

  /// Adds the rejections in one lane of `sorted` to `result` and to `counts`.
  template <class Value>
  void run(const SortedCells<Value>& sorted, std::size_t lane, CellResult& result, CellCounts& counts) {
    const std::size_t first_control = plan_.reference + plan_.candidate;
    for (std::size_t batch = 0; batch < plan_.batches(); ++batch) {
      const Row* picks = &picks_[batch * plan_.members()];
      const std::size_t first = batch * subsample_batch;
      const std::size_t live = std::min(subsample_batch, plan_.subsamples - first);
      count_picked_references(sorted, lane, picks);
      const auto test = [&](Group group, std::uint64_t* totals) {
        if (sorted.tied[lane] == 0)
          return count_untied(twice_u<false>(sorted, lane, picks, group), live, totals);
        return count_tied(twice_u<true>(sorted, lane, picks, group), tie_terms(sorted, lane, picks, group),
                          live, totals);
      };
      result.candidate += test({plan_.reference, first_control}, &counts.candidate[first]);
      result.control += test({first_control, plan_.members()}, &counts.control[first]);
    }
  }

 private:
  /// In bytes, so that all rows stay in the first cache.
  struct alignas(64) Row {
    std::array<std::uint8_t, subsample_batch> lanes{};
  };
  using Sums = std::array<std::uint16_t, subsample_batch>;
  using TieTerms = std::array<std::uint32_t, subsample_batch>;
  struct Group {
    std::size_t first;
    std::size_t end;
  };

  template <class Value>
  void count_picked_references(const SortedCells<Value>& sorted, std::size_t cell, const Row* picks) {
    Row seen;
    for (std::size_t place = 0; place < plan_.reference; ++place) {
      const Row& picked = picks[sorted.references[place][cell]];
      Row& after = picked_below_[place + 1];
      for (std::size_t lane = 0; lane < subsample_batch; ++lane) seen.lanes[lane] -= picked.lanes[lane];
      for (std::size_t lane = 0; lane < subsample_batch; ++lane) after.lanes[lane] = seen.lanes[lane];
    }
  }

  template <bool tied, class Value>
  Sums twice_u(const SortedCells<Value>& sorted, std::size_t cell, const Row* picks, Group group) const {
    Sums sums{};
    for (std::size_t member = group.first; member < group.end; ++member) {
      const std::int32_t word = sorted.standings[member][cell];
      const Row& below = picked_below_[standing::references_below(word)];
      const Row& upto = picked_below_[standing::references_upto(word)];
      const Row& picked = picks[member];
      for (std::size_t lane = 0; lane < subsample_batch; ++lane) {
        sums[lane] += below.lanes[lane] & picked.lanes[lane];
        if constexpr (tied) sums[lane] += upto.lanes[lane] & picked.lanes[lane];
      }
    }
    for (std::uint16_t& sum : sums) sum *= tied ? 1 : 2;
    return sums;
  }

  template <class Value>
  TieTerms tie_terms(const SortedCells<Value>& sorted, std::size_t cell, const Row* picks,
                     Group group) const {
    TieTerms terms{};
    for (std::size_t first = 0, end = 0; first < sorted.places.size(); first = end) {
      const std::int32_t upto = sorted.bounds[first].upto[cell];
      end = tally::members(upto);
      if (end - first == 1) continue;
      Row others;
      for (std::size_t place = first; place < end; ++place) {
        const auto member = static_cast<std::size_t>(sorted.places[place].member[cell]);
        // The first row of counts is all zeros: adding it is quicker than a branch that cannot be foreseen.
        const Row& picked = member - group.first < group.end - group.first ? picks[member] : picked_below_[0];
        for (std::size_t lane = 0; lane < subsample_batch; ++lane) others.lanes[lane] -= picked.lanes[lane];
      }
      const Row& below = picked_below_[tally::reference(sorted.bounds[first].below[cell])];
      const Row& with = picked_below_[tally::reference(upto)];
      for (std::size_t lane = 0; lane < subsample_batch; ++lane) {
        const std::uint32_t count =
            static_cast<std::uint16_t>(with.lanes[lane] - below.lanes[lane] + others.lanes[lane]);
        terms[lane] += count * (count * count - 1);
      }
    }
    return terms;
  }

  [[nodiscard]] std::int32_t middle() const {
    return static_cast<std::int32_t>(plan_.subsample_size * plan_.subsample_size);
  }

  std::uint32_t count_untied(const Sums& sums, std::size_t live, std::uint64_t* totals) const {
    const std::int32_t centre = middle();
    const auto critical = static_cast<std::int32_t>(plan_.untied_critical);
    std::uint32_t rejections = 0;
#pragma omp simd reduction(+ : rejections)
    for (std::size_t lane = 0; lane < live; ++lane) {
      const std::uint32_t rejects = std::abs(sums[lane] - centre) >= critical ? 1 : 0;
      totals[lane] += rejects;
      rejections += rejects;
    }
    return rejections;
  }

  std::uint32_t count_tied(const Sums& sums, const TieTerms& terms, std::size_t live,
                           std::uint64_t* totals) const {
    const std::int32_t centre = middle();
    const std::uint32_t critical = plan_.untied_critical;
    const std::uint32_t* least_ties = plan_.least_ties.data();
    std::uint32_t rejections = 0;
    for (std::size_t lane = 0; lane < live; ++lane) {
      const auto size = static_cast<std::uint32_t>(std::abs(sums[lane] - centre));
      const std::uint32_t rejects =
          static_cast<std::uint32_t>(terms[lane] >= least_ties[size]) |
          (static_cast<std::uint32_t>(terms[lane] == 0) & static_cast<std::uint32_t>(size >= critical));
      totals[lane] += rejects;
      rejections += rejects;
    }
    return rejections;
  }

  const CellPlan& plan_;
  std::vector<Row> picks_;
  std::vector<Row> picked_below_;  // by place among the reference: each subsample's picks before it
};

}  // namespace ensign
