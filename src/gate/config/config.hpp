#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "ensign/scoring_setup.hpp"
#include "ensign/test_setup.hpp"
#include "run/build.hpp"
#include "run/runner.hpp"

namespace ensign {

/// A build and how it is judged.
struct BuildConfig {
  Build run;
  std::string precision;  // empty for the type that its output is stored in
  bool optional = false;
  bool canary = false;           // expect = "fail"
  std::optional<bool> shortcut;  // overrides [test]'s
  std::optional<double> max_slowdown;
  std::optional<double> deadline_s;
};

struct ReferenceConfig {
  std::string build;
  std::size_t members = 60;
  double amplitude = 0;
  std::int64_t seed = 1;
  std::filesystem::path file;
};

struct TestConfig {
  std::size_t runs = 3;
  FeatureSetup features;
  RuleSetup rule;
  std::string yardstick;        // a build, if `Config::build` finds it
  std::string yardstick_place;  // FILE:LINE, for the message if it doesn't
  bool shortcut = true;
  bool confirm = false;
};

struct ScoringConfig {
  enum class Gate { automatic, margin, scorecard };
  ScoringSetup setup;
  SignOffRule rule;
  Gate gate = Gate::automatic;
  std::vector<DateTime> starts;  // ascending
  /// In place of `setup.truth`: a build, of which only the forecast command is set, whose forecasts stand
  /// in for the truth.
  std::optional<Build> truth_build;
};

/// An ensign.toml, checked, with its paths made absolute.
struct Config {
  std::filesystem::path file;  // as the user named it
  RunSetup run;
  ReferenceConfig reference;
  TestConfig test;
  std::optional<ScoringConfig> scoring;
  std::vector<BuildConfig> builds;  // in the file's order

  /// Rejects an unknown name.
  [[nodiscard]] const BuildConfig& build(const std::string& name) const;
};

/// `path` is the file, or a directory that holds ensign.toml.
Config read_config(const std::filesystem::path& path);

}  // namespace ensign
