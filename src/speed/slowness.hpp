#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "speed/readings.hpp"

// Which readings are too slow. Numbers in, numbers out.
namespace ensign {

struct SlownessLimits {
  double device = 0;
  double link = 0;
};

/// The cores of one healthy host differ by about this much in latency, whatever the ratio.
inline constexpr double link_slack_microseconds = 2;

struct SpeedComparison {
  double expected = 0;
  double slowdown = 1;
  bool slow = false;
};

struct JudgedReading {
  Reading reading;
  std::optional<SpeedComparison> peers;  // with the median of the other readings of its kind
  std::optional<SpeedComparison> baseline;

  [[nodiscard]] bool is_slow() const { return (peers && peers->slow) || (baseline && baseline->slow); }
};

/// The readings of one kind.
struct TypicalReading {
  ReadingKind kind;
  double median = 0;
  double worst = 0;
  std::size_t count = 0;
};

/// In the order in which the kinds first appear.
std::vector<TypicalReading> typical_readings(const std::vector<Reading>& readings);
const TypicalReading* find_typical(const std::vector<TypicalReading>& all, const ReadingKind& kind);

std::vector<JudgedReading> judge_readings(const std::vector<Reading>& readings,
                                          const std::vector<TypicalReading>& baseline,
                                          const SlownessLimits& limits);

/// Replaces each reading by its repeat where that is faster.
void keep_faster(std::vector<Reading>& readings, const std::vector<Reading>& repeats);

}  // namespace ensign
