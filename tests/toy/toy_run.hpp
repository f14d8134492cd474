#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ensign/recorder.hpp"

/// Output of a make-believe model on a 24 x 12 grid, whose statistics are known in closed form.
/// T (two levels), U, V and Q are a base state plus white noise. `mass` has a constant global mean and
/// `vort` a mean of zero, though both vary from cell to cell.
struct ToyRun {
  std::uint64_t seed = 1;
  double amplitude = 1e-3;  // each cell's standard deviation
  double shift = 0;         // of T, in sigmas of its global mean
  double wind_shift = 0;    // of U, likewise
  double local = 0;         // added to T north of the equator and taken off south of it
  double leak = 0;          // of mass, relative
  double first_latitude = -82.5;
  int hours = 6;       // there is output every 3
  int shift_from = 0;  // the first hour with `shift` or `poison`
  bool floats = false;
  bool masked = false;      // Q lacks its first row
  double poison = 0;        // unless 0, put into one cell of U
  int poison_until = 1000;  // the last hour with `poison`
  std::string without;      // a variable that is left out
  std::size_t levels = 2;   // of T
  bool celsius = false;     // T's label, and not its values
  double terrain = 0;       // unless 0, the height of a further field `z`, which no seed changes

  /// From settings such as seed=3 and shift=20, of which the last counts.
  static ToyRun from(const std::vector<std::string>& settings);

  /// Returns `path`.
  std::string write(const std::string& path) const;
  [[nodiscard]] ensign::RecordedRun record() const;
  /// The standard deviation of the global mean of a field with this many levels.
  [[nodiscard]] double sigma(int level_count) const;
};
