#include "features/conform.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

// Not its name, whose label for a time depends on how much the file says of that time.
using FeatureKey = std::tuple<std::string_view, Statistic, std::string_view, std::size_t>;

FeatureKey key_of(const Feature& feature, const Layout& layout) {
  return {layout.fields[feature.field].name, feature.statistic, feature.place, feature.time.value_or(0)};
}

std::map<std::string, std::size_t> index_by_name(const std::vector<Field>& items) {
  std::map<std::string, std::size_t> index;
  for (std::size_t at = 0; at < items.size(); ++at) index.emplace(items[at].name, at);
  return index;
}

void require_times(const Reduction& reduction, const Layout& expected, const std::string& against) {
  const auto& times = reduction.layout.times;
  if (std::equal(times.begin(), times.end(), expected.times.begin(), expected.times.end(), same_time)) return;
  reject(reduction.run.name,
         fmt::format("its output time is {}, but that of {} is {}", describe(times), against,
                     describe(expected.times)),
         "Check that the run finished, that it starts and writes output at the same times, and any time you "
         "chose");
}

bool same_levels(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() <= 1 && b.size() <= 1 && a.size() != b.size()) return true;
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](double x, double y) { return std::abs(x - y) <= 1e-5 * std::abs(y); });
}

void require_alike(const std::string& run, const Field& field, const Field& expected,
                   const std::string& against) {
  if (const auto difference = grid_difference(field.grid, expected.grid); !difference.empty()) {
    reject(run, fmt::format("{} is on another grid than in {}: its grid {}", field.name, against, difference),
           "Run both on one grid, with the same grid file if there is one");
  }
  if (!same_levels(field.levels, expected.levels)) {
    reject(run,
           fmt::format("{} is on other levels than in {} ({} against {})", field.name, against,
                       counted(field.levels.size(), "level"), expected.levels.size()),
           "Write both on the same levels");
  }
  if (field.units != expected.units && !field.units.empty() && !expected.units.empty()) {
    reject(run,
           fmt::format("{} is in '{}', but in '{}' in {}", field.name, field.units, expected.units, against),
           "Write both in the same units");
  }
}

std::string mask_problem(const Field& field, const Field& expected, const std::string& against) {
  if (field.missing == field.values) return "is NaN or missing everywhere";
  if (expected.missing == 0) {
    return fmt::format("has {}, where {} has no mask", counted(field.missing, "NaN or missing value"),
                       against);
  }
  if (field.missing == expected.missing) return fmt::format("has its mask in other places than {}", against);
  return fmt::format("has another mask: {}, against {} in {}", counted(field.missing, "NaN or missing value"),
                     expected.missing, against);
}

bool has_fault(const Run& run, const std::string& variable) {
  return std::any_of(run.faults.begin(), run.faults.end(),
                     [&](const Fault& f) { return f.variable == variable; });
}

void take_fields(Run& run, const Reduction& reduction, const Layout& expected, const std::string& against) {
  const auto& [layout, own] = reduction;
  if (const auto absent = extra_variables(expected, layout); !absent.empty()) {
    reject(own.name, fmt::format("it lacks {}, which {} has", listed(absent), against),
           "Write the same variables in both, or exclude these from the test");
  }
  const auto index = index_by_name(layout.fields);
  for (const auto& wanted : expected.fields) {
    const std::size_t at = index.at(wanted.name);
    const auto& field = layout.fields[at];
    if (layout.from_fields && expected.from_fields) require_alike(own.name, field, wanted, against);
    std::copy_if(own.faults.begin(), own.faults.end(), std::back_inserter(run.faults),
                 [&](const Fault& fault) { return fault.variable == field.name; });
    // PyCECT's own summaries keep no mask, so against one every gap counts: it could be a NaN.
    if (layout.from_fields && (field.mask != wanted.mask || field.missing == field.values)) {
      run.faults.push_back({field.name, mask_problem(field, wanted, against)});
    }
    run.resolutions.push_back(own.resolutions[at]);
    if (!own.checksums.empty()) run.checksums.push_back(own.checksums[at]);
    if (!own.digests.empty()) run.digests.push_back(own.digests[at]);
  }
}

}  // namespace

Run conform(const Reduction& reduction, const Layout& expected, const std::string& against) {
  if (reduction.layout.from_fields && expected.from_fields) require_times(reduction, expected, against);
  Run run{.name = reduction.run.name};
  take_fields(run, reduction, expected, against);
  std::map<FeatureKey, double> values;
  for (std::size_t column = 0; column < reduction.run.values.size(); ++column) {
    values.emplace(key_of(reduction.layout.features[column], reduction.layout), reduction.run.values[column]);
  }
  for (const auto& feature : expected.features) {
    if (const auto found = values.find(key_of(feature, expected)); found != values.end()) {
      run.values.push_back(found->second);
    } else if (has_fault(run, expected.fields[feature.field].name)) {
      run.values.push_back(std::numeric_limits<double>::quiet_NaN());
    } else {
      reject(run.name, fmt::format("it does not give the feature '{}' of {}", feature.name, against),
             "Write the same variables at the same times, or test the means alone");
    }
  }
  return run;
}

std::vector<std::string> extra_variables(const Layout& layout, const Layout& expected) {
  const auto known = index_by_name(expected.fields);
  std::vector<std::string> extra;
  for (const auto& field : layout.fields) {
    if (!known.contains(field.name)) extra.push_back(field.name);
  }
  return extra;
}

void add_member(Ensemble& ensemble, const Reduction& member) {
  if (ensemble.runs.empty()) ensemble.layout = member.layout;
  const std::string first = ensemble.runs.empty() ? member.run.name : ensemble.runs.front().name;
  if (member.layout.from_fields != ensemble.layout.from_fields) {
    reject(member.run.name,
           fmt::format("it cannot join {}: one is model output and the other a PyCECT file", first),
           "Make the reference from one kind");
  }
  auto run = conform(member, ensemble.layout, first);
  if (const auto extra = extra_variables(member.layout, ensemble.layout); !extra.empty()) {
    reject(first, fmt::format("it lacks {}, which {} has", listed(extra), run.name),
           "Write the same variables in every member, or exclude these");
  }
  if (!run.faults.empty()) {
    reject(run.name, run.faults.front().variable + " " + run.faults.front().problem,
           "A reference needs sound members: run it again, or exclude a variable that is meant to be so");
  }
  ensemble.runs.push_back(std::move(run));
}

}  // namespace ensign
