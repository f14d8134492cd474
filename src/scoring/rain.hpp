// Scores of events, and SEEPS (Rodwell, Richardson, Hewson and Haiden, 2010).
#pragma once

#include <functional>

#include "scoring/matching.hpp"
#include "scoring/regional_means.hpp"

namespace ensign {

struct ThresholdChoice {
  std::string name;            // a pattern
  std::vector<double> values;  // ascending; empty for none
};

/// From NAME=1,10 and NAME=none. An entry with no name goes on with the list before it.
std::vector<ThresholdChoice> parse_thresholds(const std::vector<std::string>& entries);

/// A millimetre of precipitation in the field's units; of a rate, a millimetre a day. Absent for other
/// fields.
std::optional<double> millimetre_in(const NamedField& field);
std::vector<double> default_thresholds(const NamedField& field);

/// For each cell, how often it is dry and above what amount its rain counts as heavy. NaN where unknown.
struct RainClimate {
  std::vector<double> dry_share;
  std::vector<double> heavy_above;
};

inline constexpr double dry_millimetres = 0.2;
inline constexpr std::size_t fewest_climate_periods = 10;

/// From the fields that read(0), read(1)... give. Heavy is the wettest third of the wet periods.
RainClimate rain_climate(std::size_t periods, std::size_t cells, double dry,
                         const std::function<LevelView(std::size_t)>& read);

struct RainCategories {
  std::vector<double> thresholds;
  double dry = 0;       // up to here
  LevelView dry_share;  // empty for no SEEPS
  LevelView heavy_above;
};

/// By region, over the cells that the other scores have.
std::vector<RainMoments> rain_moments(const RegionalMeans& means, const ComparedFields& fields,
                                      std::span<const LevelView> members, const RainCategories& categories);

}  // namespace ensign
