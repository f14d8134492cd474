#include <fmt/core.h>
#include <algorithm>
#include <string>
#include <vector>
#include "consistency/precision.hpp"
#include "core/text.hpp"
#include "gate/config/tables.hpp"

// How a config's builds relate: which takes its keys from which, and which is judged against which.

namespace ensign {
namespace {

/// Tables, such as env and slurm, merge key by key.
void fill_from(Setting& own, const Setting& base) {
  for (const Setting& entry : base.items) {
    const auto found = std::ranges::find(own.items, entry.name, &Setting::name);
    if (found == own.items.end()) {
      own.items.push_back(entry);
    } else if (found->kind == Setting::Kind::table && entry.kind == Setting::Kind::table) {
      fill_from(*found, entry);
    }
  }
}

std::vector<std::string> table_names(const Setting& builds) {
  std::vector<std::string> names(builds.items.size());
  std::ranges::transform(builds.items, names.begin(), &Setting::name);
  return names;
}

void check_judge(const Setting& judge, const BuildConfig& build, const Config& config) {
  const std::string& name = build.run.name;
  const auto is_leant_on = [&](const BuildConfig& other) {
    return other.parent == name || other.yardstick == name;
  };
  if (std::ranges::any_of(config.builds, is_leant_on) ||
      std::ranges::count(config.reference.trusted, name) > 0 || name == config.test.yardstick)
    judge.refuse("is \"scores\" for a build that others are tested against",
                 "Remove it, or give the scores a build of their own");
  if (build.canary || build.dithered || !build.yardstick.empty() || build.max_slowdown || build.deadline_s)
    judge.refuse(
        "is \"scores\", which leaves no runs for expect, dithered, yardstick, max_slowdown or deadline_s",
        "Remove those, or this");
}

void check_trusted(const Setting& entry, const Config& config) {
  const BuildConfig& build = config.build(entry.text);
  const auto at_least_fp32 = [](const BuildConfig& of) {
    return std::max(parse_precision(of.precision).value_or(Precision::fp32), Precision::fp32);
  };
  if (build.parent == build.run.name)
    entry.refuse(fmt::format("names {}, which is its own parent", entry.text),
                 "Trust a build that rounds differently from it");
  if (build.canary || build.dithered || !build.yardstick.empty())
    entry.refuse(fmt::format("names {}, which is meant to differ by more than rounding", entry.text),
                 "Trust a build such as the same source in fp32");
  if (at_least_fp32(build) > at_least_fp32(config.build(build.parent))) {
    entry.refuse(fmt::format("names {}, whose {} rounding would loosen the test of every build against {}",
                             entry.text, build.precision, build.parent),
                 "Give it a parent of its own precision");
  }
}

}  // namespace

Setting with_inherited_keys(const Setting& builds, Setting table) {
  std::vector<std::string> chain{table.name};
  for (Setting link = table["inherits"]; link;) {
    const std::string name = link.as_choice(table_names(builds));
    if (std::ranges::count(chain, name) > 0)
      link.refuse("leads in a circle: " + join(chain, ", "), "Let one of them inherit nothing");
    chain.push_back(name);
    Setting base = builds[name];
    link = base["inherits"];
    // A build that was meant to pass must never turn into a canary, or lose its test, unseen.
    std::erase_if(base.items,
                  [](const Setting& entry) { return entry.name == "expect" || entry.name == "judge"; });
    fill_from(table, base);
  }
  return table;
}

void read_lineage(const Setting& builds, const Setting& trusted, Config& config) {
  const std::vector<std::string> names = table_names(builds);
  for (BuildConfig& build : config.builds) {
    const Setting parent = builds[build.run.name]["parent"];
    build.parent = parent ? parent.as_choice(names) : config.reference.build;
    if (parent && config.build(build.parent).canary)
      parent.refuse("is a canary", "Name a build that you accept");
    if (build.run.name == config.reference.build && build.parent != build.run.name)
      parent.refuse("is set for the reference build, which is its own parent", "Remove it");
    if (const Setting yardstick = builds[build.run.name]["yardstick"])
      build.yardstick = yardstick.as_choice(names);
  }
  for (const Setting& entry : trusted.as_list()) {
    add_once(config.reference.trusted, entry.as_choice(names));
    check_trusted(entry, config);
  }
  for (const BuildConfig& build : config.builds) {
    const Setting table = builds[build.run.name];
    if (build.by_scores) check_judge(table["judge"], build, config);
    if (build.dithered && (config.trusted_by(build.parent).empty() || !build.yardstick.empty()))
      table["dithered"].refuse(
          "needs the twin test",
          fmt::format("Trust an fp32 build of {} under [reference], and give this one no yardstick",
                      build.parent));
    if (build.yardstick.empty()) continue;
    const BuildConfig& yardstick = config.build(build.yardstick);
    if (&yardstick == &build || yardstick.canary || yardstick.parent != build.parent ||
        build.yardstick == build.parent)
      table["yardstick"].refuse(
          "is not a change of this build's parent that you accept",
          fmt::format("Name another build that is judged against {}, and is no canary", build.parent));
  }
}

std::vector<std::string> Config::parents() const {
  std::vector<std::string> names;
  for (const BuildConfig& own : builds) {
    if (own.parent != reference.build) add_once(names, own.parent);
  }
  return names;
}

std::vector<std::string> Config::trusted_by(const std::string& parent) const {
  std::vector<std::string> names;
  std::ranges::copy_if(reference.trusted, std::back_inserter(names),
                       [&](const std::string& name) { return build(name).parent == parent; });
  return names;
}

}  // namespace ensign
