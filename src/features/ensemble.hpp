#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"
#include "data/dataset.hpp"
#include "data/output_time.hpp"
#include "features/digest.hpp"
#include "features/fingerprint.hpp"

// Runs reduced to named numbers.
namespace ensign {

/// How finely a variable's values were stored.
struct Resolution {
  Storage storage = Storage::float64;
  double quantum = 0;
};

/// An untested time at which a field has more missing values than at any tested one.
struct Gap {
  OutputTime time;
  std::size_t missing = 0;
  bool is_unstarted =
      false;  // all are missing and it is the first time, as with a diagnostic not yet computed
};

/// A variable of the model's output.
struct Field {
  std::string name;
  std::string units;
  GridFingerprint grid;
  std::vector<double> levels;
  Resolution resolution;
  Role role = Role::field;
  std::vector<OutputTime> times;  // those that are tested; none for a fixed field
  std::uint64_t mask = 0;         // a checksum of where values are missing at those times; 0 where none is
  std::size_t missing = 0;
  std::size_t values = 0;  // missing or not, over all levels and tested times
  std::vector<Gap> gaps;
  DigestPlaces places;

  void serialize(auto& archive) {
    archive(name, units, grid, levels, resolution, role, times, mask, missing, values, gaps, places);
  }
};

struct Feature {
  std::string name;  // "T", "T 500 hPa", "T 30N-60N at 6h": unique in a layout
  std::size_t field = 0;
  std::string statistic = "mean";
  std::string place;                 // a level or a band; empty for the whole field
  std::optional<std::size_t> time;   // an index into the layout's; absent for a field without a time axis
  double magnitude = 0;              // the mean absolute value of the field that it comes from
  double effective_cells = 1;        // over how many equal cells its rounding errors average out
  std::optional<std::size_t> level;  // of a level's mean; references of version 1 do not say

  [[nodiscard]] bool is_global_mean() const { return statistic == "mean" && place.empty(); }
  void serialize(auto& archive) {
    archive(name, field, statistic, place, time, magnitude, effective_cells, level);
  }
};

/// The most by which a trusted build's twins differed from their members, in the field's units.
struct TrustedDifference {
  double mean = 0;                 // of the median twin, in the area mean, a band or a sector
  double tile = 0;                 // of the median twin
  double distance = 0;             // of any twin
  double level_mean = 0;           // of the median twin, where levels share the digest
  double relative_level_mean = 0;  // the same over the level's magnitude
};

/// What one digest of each run stands for: a variable at a time, on one level or averaged over several.
struct Slab {
  std::size_t field = 0;
  std::optional<std::size_t> time;  // as a feature's
  std::size_t first_level = 0;
  std::size_t levels = 1;
  double rms = 0;        // of the values
  double deviation = 0;  // of the values within a level
  TrustedDifference trusted;
};

/// What the numbers of an ensemble's runs stand for.
struct Layout {
  std::string set;                // the name of a FeatureSet
  bool from_fields = true;        // false for PyCECT's files, which give nothing but names
  bool is_recorded = false;       // by a recorder, so its steps and levels are only numbered
  bool knows_gaps = true;         // false for a reference that does not record them
  std::vector<OutputTime> times;  // at which any field is tested
  std::vector<Field> fields;
  std::vector<Feature> features;
  std::vector<Slab> slabs;            // empty without digests
  std::size_t slab_levels = 0;        // how many levels share a digest
  std::vector<std::string> left_out;  // the variables that the user's settings keep out
  std::vector<std::string> unread;    // those that the reference lacks
  std::vector<std::string> notes;     // caveats that a report should repeat

  [[nodiscard]] const Field* find(std::string_view field) const;
  void serialize(auto& archive) {
    archive(set, from_fields, is_recorded, knows_gaps, times, fields, features, slabs, slab_levels, left_out,
            unread, notes);
  }
};

/// Values that no test may pass: NaN, Inf, or a mask that differs from the reference's.
struct Fault {
  std::string variable;
  std::string problem;

  void serialize(auto& archive) { archive(variable, problem); }
};

/// One run's numbers, in the order of some layout.
struct Run {
  std::string name;
  std::vector<double> values;                 // by feature
  std::vector<Resolution> resolutions;        // by field
  std::vector<std::uint64_t> checksums;       // by field, of its values; empty unless asked for
  std::vector<std::uint64_t> sum_checksums;   // by field, of each level's sums; empty without fields
  std::vector<std::vector<double>> sketches;  // by feature, for global means; empty unless asked for
  std::vector<Fault> faults;
  std::vector<Digest> digests;  // by slab; empty for a member beyond the first `digested_members`

  void serialize(auto& archive) {
    archive(name, values, resolutions, checksums, sum_checksums, sketches, faults, digests);
  }
};

inline constexpr std::size_t digested_members = 30;

struct Ensemble {
  Layout layout;
  std::vector<Run> runs;
};

/// One run with the layout that its own output gave.
struct Reduction {
  Layout layout;
  Run run;

  void serialize(auto& archive) { archive(layout, run); }
};

/// The ensemble with only the features that `keeps` holds for, and the fields, times and slabs that they come
/// from.
Ensemble keep_features(const Ensemble& ensemble, const std::function<bool(const Feature&)>& keeps);

/// A row per run and a column per feature.
Matrix values_of(const std::vector<Run>& runs);

/// Whether two runs of one layout have the same values, as far as is known of both.
bool same_run(const Run& a, const Run& b);

}  // namespace ensign
