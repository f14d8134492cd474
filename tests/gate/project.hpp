#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <string>

#include "support/catch.hpp"
#include "support/scratch.hpp"

inline constexpr const char* toy_model = BUILD_DIRECTORY "/tests/bin/toy_model";

/// What a command printed with `--json -`.
struct Answer {
  int status = -1;
  nlohmann::json json;

  [[nodiscard]] std::string message() const { return json.value("message", ""); }
  [[nodiscard]] const nlohmann::json& build(const std::string& name) const {
    for (const auto& build : json.at("builds")) {
      if (build["name"] == name) return build;
    }
    throw std::runtime_error("no build " + name + " in " + json.dump());
  }
};

/// A directory whose config runs the toy model through model.sh, which stands for the commit under test.
class Project : public Scratch {
 public:
  Project() { commit(""); }

  /// `prelude` is shell code, which may add arguments to $change.
  void commit(const std::string& prelude) const {
    write("model.sh", fmt::format("change=\n{}\nexec '{}' $* $change\n", prelude, toy_model));
  }

  /// The table of a build that hands the model these further arguments.
  static std::string build(const std::string& name, const std::string& arguments = "",
                           const std::string& settings = "") {
    return fmt::format(R"([builds.{}]
command = ["sh", "{{config_dir}}/model.sh", "seed={{seed}}", "amplitude={{amplitude}}", "{}"]
output = "out.nc"
{}
)",
                       name, arguments.empty() ? "unused=0" : arguments, settings);
  }

  /// 12 members allow a p-value of 1/455 with 3 runs.
  void configure(const std::string& tables = "", const std::string& reference = "amplitude = 0.1") const {
    write("ensign.toml", fmt::format("[reference]\nbuild = \"cpu\"\nmembers = 12\n{}\n{}{}", reference,
                                     build("cpu"), tables));
  }

  /// Writes NAME1.nc, NAME2.nc... with seeds from `first_seed` on.
  void write_runs(const std::string& name, int first_seed, int count,
                  const std::string& settings = "") const {
    REQUIRE(shell(fmt::format("for n in $(seq {}); do '{}' seed=$((n + {})) amplitude=0.1 {} && mv out.nc "
                              "{}$n.nc || exit; done",
                              count, toy_model, first_seed - 1, settings, name))
                .status == 0);
  }

  Answer ensign(const std::string& arguments) const {
    const auto ran = shell("ensign " + arguments + " --json -");
    INFO(ran.err);
    return {ran.status, nlohmann::json::parse(ran.out)};
  }
};
