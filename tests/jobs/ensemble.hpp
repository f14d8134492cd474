#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ensign/summarize.hpp"
#include "ensign/test.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "toy/toy_run.hpp"

inline nlohmann::json json_of(const ensign::Report& report) {
  return nlohmann::json::parse(report.render(ensign::Format::json));
}

/// A reference of toy runs, and fresh runs to test against it.
class ToyEnsemble {
 public:
  explicit ToyEnsemble(const ToyRun& model = {}, ensign::SummarizeOptions options = {},
                       std::size_t count = 40)
      : members(runs(model, count)) {
    options.runs = members;
    options.output = reference;
    ensign::summarize(options);
  }

  std::vector<std::string> runs(ToyRun model = {}, std::size_t count = 3) {
    std::vector<std::string> paths(count);
    for (auto& path : paths) {
      model.seed = ++seed_;
      path = model.write(scratch / ("run" + std::to_string(seed_) + ".nc"));
    }
    return paths;
  }

  [[nodiscard]] nlohmann::json test(const std::vector<std::string>& paths,
                                    ensign::TestOptions options = {}) const {
    options.reference = reference;
    options.runs = paths;
    return json_of(ensign::test(options));
  }

 private:
  std::uint64_t seed_ = 0;

 public:
  Scratch scratch;
  std::string reference = scratch / "reference.nc";
  std::vector<std::string> members;
};

inline bool fired(const nlohmann::json& report, const std::string& check) {
  const auto& checks = report["checks_fired"];
  return std::find(checks.begin(), checks.end(), check) != checks.end();
}
