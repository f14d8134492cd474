#pragma once

#include <cstddef>
#include <vector>

namespace ensign {

/// A field at one step of a variable's time axis, or a weighted sum of several steps: six hours of rain may
/// be six hourly sums, or the difference of two sums that run from the start.
struct TimePick {
  struct Term {
    std::size_t time = 0;
    double weight = 1;

    friend bool operator==(const Term&, const Term&) = default;
  };

  std::size_t time = 0;     // of a sum, its last step
  std::vector<Term> terms;  // empty for the one step

  friend bool operator==(const TimePick&, const TimePick&) = default;
};

}  // namespace ensign
