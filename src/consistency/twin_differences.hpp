#pragma once

#include <cstddef>
#include <vector>
#include "consistency/reference.hpp"

// Runs less the members that have the same seeds.

namespace ensign {

/// The twin of each of the first members, in order.
class TwinDifferences {
 public:
  /// Rejects more runs than there are members with a digest.
  TwinDifferences(const Reference& reference, const Candidate& twins);

  [[nodiscard]] std::size_t count() const { return twins_.size(); }

  /// By twin.
  [[nodiscard]] std::vector<Digest> of_slab(std::size_t slab) const;
  [[nodiscard]] std::vector<double> of_feature(std::size_t column) const;

  /// The features that are the means of a slab's levels, where several share its digest.
  [[nodiscard]] const std::vector<std::size_t>& level_means(std::size_t slab) const {
    return level_means_[slab];
  }

  [[nodiscard]] bool are_identical() const;

  /// False if the runs scatter as the members do, yet at no time are nearer to their own member than to
  /// another. The seed then gives another perturbation in this build, or the spread has saturated.
  [[nodiscard]] bool are_paired() const;

 private:
  const Ensemble& members_;
  const std::vector<Run>& twins_;
  std::vector<std::vector<std::size_t>> level_means_;
};

}  // namespace ensign
