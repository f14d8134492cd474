#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "features/fingerprint.hpp"
#include "features/output_time.hpp"
#include "io/dataset.hpp"

// Runs reduced to named numbers.
namespace ensign {

enum class FeatureSet {
  means,     // each variable's area-weighted mean
  rich,      // and its means by level and latitude band, its spatial variance and its extremes
  tolerance  // the unweighted mean and the extremes of each level
};

enum class Statistic { mean, deviation, minimum, maximum };

;

/// How finely a variable's values were stored.
struct Resolution {
  Storage storage = Storage::float64;
  double quantum = 0;
};

/// A variable of the model's output.
struct Field {
  std::string name;
  std::string units;
  GridFingerprint grid;
  std::vector<double> levels;
  Resolution resolution;
  std::uint64_t mask = 0;  // a checksum of where values are missing; 0 where none is
  std::size_t missing = 0;
  std::size_t values = 0;  // missing or not, over all levels and times
};

struct Feature {
  std::string name;  // "T", "T 500 hPa", "T 30N-60N at 6h": unique in a layout
  std::size_t field = 0;
  Statistic statistic = Statistic::mean;
  std::string place;                // a level or a band; empty for the whole field
  std::optional<std::size_t> time;  // absent for a field without a time axis
  double magnitude = 0;             // the mean absolute value of the field that it comes from
  double effective_cells = 1;       // over how many equal cells its rounding errors average out
};

/// What the numbers of an ensemble's runs stand for.
struct Layout {
  FeatureSet set = FeatureSet::means;
  bool from_fields = true;  // false for PyCECT's files, which give nothing but names
  std::vector<OutputTime> times;
  std::vector<Field> fields;
  std::vector<Feature> features;
  std::vector<std::string> notes;  // caveats that a report should repeat
};

/// Values that no test may pass: NaN, Inf, or a mask that differs from the reference's.
struct Fault {
  std::string variable;
  std::string problem;
};

struct Run {
  std::string name;
  std::vector<double> values;            // by feature
  std::vector<Resolution> resolutions;   // by field
  std::vector<std::uint64_t> checksums;  // by field; empty unless asked for
  std::vector<std::uint64_t> digests;    // by field, of each level's sums; empty without fields
  std::vector<Fault> faults;
};

struct Ensemble {
  Layout layout;
  std::vector<Run> runs;
};

/// One run with the layout that its own output gave.
struct Reduction {
  Layout layout;
  Run run;
};

/// The ensemble with only these features, in ascending order, and the fields that they come from.
Ensemble keep_features(const Ensemble& ensemble, const std::vector<std::size_t>& columns);

/// A row per run and a column per feature.
Matrix values_of(const std::vector<Run>& runs);

/// Whether two runs of one layout agree in every feature, and in all else that is known of both.
bool same_run(const Run& a, const Run& b);
/// The first two runs that are the same.
std::optional<std::array<std::size_t, 2>> find_repeat(const std::vector<Run>& runs);

std::string feature_set_name(FeatureSet set);
std::string statistic_name(Statistic statistic);

}  // namespace ensign
