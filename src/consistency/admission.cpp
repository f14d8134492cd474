#include "consistency/admission.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

constexpr auto mismatch = Error::Kind::mismatch;

bool same_levels(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() <= 1 && b.size() <= 1 && a.size() != b.size()) return true;
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) <= 1e-5 * std::abs(y); });
}

/// A field without a time matches one with a single time, as a PyCECT file's does.
bool same_times(const Field& field, const Field& expected) {
  if (field.times.empty() || expected.times.empty()) return field.times.size() + expected.times.size() <= 1;
  return field.values == expected.values && std::ranges::all_of(field.times, [&](const OutputTime& time) {
           return holds_time(expected.times, time);
         });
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

/// Checks each field, and returns where the run has it.
std::vector<std::size_t> take_fields(Run& run, const Reduction& reduction, const Layout& expected,
                                     const std::string& against) {
  const auto& [layout, own] = reduction;
  std::map<std::string_view, std::size_t> index;
  for (const Field& field : layout.fields) index.emplace(field.name, index.size());
  std::vector<std::string> absent;
  for (const Field& wanted : expected.fields) {
    if (index.contains(wanted.name)) continue;
    if (std::ranges::count(layout.left_out, wanted.name) > 0)
      reject_other_times(own.name, wanted.name, layout.times, wanted.times, against);
    absent.push_back(wanted.name);
  }
  if (!absent.empty()) reject_lacking(own.name, listed(absent), against);

  std::vector<std::size_t> places;
  for (const Field& wanted : expected.fields) {
    const std::size_t at = places.emplace_back(index.at(wanted.name));
    const Field& field = layout.fields[at];
    if (layout.from_fields && expected.from_fields) require_same_field(own.name, field, wanted, against);
    if (!same_times(field, wanted))
      reject_other_times(own.name, field.name, field.times, wanted.times, against);
    std::ranges::copy_if(own.faults, std::back_inserter(run.faults),
                         [&](const Fault& fault) { return fault.variable == field.name; });
    // PyCECT's own summaries keep no mask, so against one every gap counts: it could be a NaN.
    if (layout.from_fields && (field.mask != wanted.mask || field.missing == field.values)) {
      run.faults.push_back({field.name, mask_problem(field, wanted, against)});
    } else if (const auto fault = gap_fault(field, wanted, expected.knows_gaps, against)) {
      run.faults.push_back(*fault);
    }
    run.resolutions.push_back(own.resolutions[at]);
    if (!own.checksums.empty()) run.checksums.push_back(own.checksums[at]);
    if (!own.sum_checksums.empty()) run.sum_checksums.push_back(own.sum_checksums[at]);
  }
  return places;
}

void take_digests(Run& run, const Reduction& reduction, const std::vector<std::size_t>& fields,
                  const Layout& expected, const std::string& against) {
  const Layout& layout = reduction.layout;
  std::multimap<std::array<std::size_t, 3>, std::size_t> slabs;
  for (const Slab& slab : layout.slabs)
    slabs.emplace(std::array{slab.field, slab.first_level, slab.levels}, slabs.size());
  for (const Slab& slab : expected.slabs) {
    const auto [first, end] = slabs.equal_range({fields[slab.field], slab.first_level, slab.levels});
    const auto found = std::find_if(first, end, [&](const auto& entry) {
      const auto time = layout.slabs[entry.second].time;
      return !time || !slab.time || same_time(layout.times[*time], expected.times[*slab.time]);
    });
    if (found == end && run.faults.empty()) {
      reject(run.name,
             fmt::format("it does not give the digest of {} that {} has", expected.fields[slab.field].name,
                         against),
             "Write the same variables at the same times, or test the means alone", mismatch);
    }
    run.digests.push_back(found == end ? Digest{} : reduction.run.digests[found->second]);
  }
}

}  // namespace

void require_same_field(const std::string& run, const Field& field, const Field& expected,
                        const std::string& against) {
  if (const auto difference = grid_difference(field.grid, expected.grid); !difference.empty()) {
    reject(run, fmt::format("{} is on another grid than in {}: its grid {}", field.name, against, difference),
           "Run both on one grid, with the same grid file if there is one", mismatch);
  }
  if (!same_levels(field.levels, expected.levels)) {
    reject(run,
           fmt::format("{} is on other levels than in {} ({} against {})", field.name, against,
                       counted(field.levels.size(), "level"), expected.levels.size()),
           "Write both on the same levels", mismatch);
  }
  if (field.units != expected.units && !field.units.empty() && !expected.units.empty()) {
    reject(run,
           fmt::format("{} is in '{}', but in '{}' in {}", field.name, field.units, expected.units, against),
           "Write both in the same units", mismatch);
  }
}

void reject_lacking(const std::string& run, const std::string& variables, const std::string& against) {
  reject(run, fmt::format("it lacks {}, which {} has", variables, against),
         "Write the same variables in both, or exclude these from the test", mismatch);
}

void reject_other_times(const std::string& run, const std::string& variable,
                        const std::vector<OutputTime>& times, const std::vector<OutputTime>& expected,
                        const std::string& against) {
  reject(run,
         fmt::format("its output time for {} is {}, but that of {} is {}", variable, describe(times), against,
                     describe(expected)),
         "Check that the run finished, that it starts and writes output at the same times, and any time you "
         "chose",
         mismatch);
}

std::optional<Fault> gap_fault(const Field& field, const Field& expected, bool knows_gaps,
                               const std::string& against) {
  for (const Gap& gap : field.gaps) {
    const auto covers = [&](const Gap& known) {
      return same_time(known.time, gap.time) && known.missing >= gap.missing;
    };
    if (std::ranges::any_of(expected.gaps, covers) || (gap.is_unstarted && !knows_gaps)) continue;
    return Fault{field.name,
                 fmt::format("has {} at {}, more than {} allows",
                             counted(gap.missing, "NaN or missing value"), describe({gap.time}), against)};
  }
  return {};
}

Run conform(const Reduction& reduction, const Layout& expected, const std::string& against) {
  const auto& [layout, own] = reduction;
  Run run{.name = own.name};
  const std::vector<std::size_t> fields = take_fields(run, reduction, expected, against);
  // Not by name, whose label for a time depends on how much the file says of that time.
  std::multimap<std::tuple<std::size_t, std::string_view, std::string_view>, std::size_t> columns;
  for (const Feature& feature : layout.features)
    columns.emplace(
        std::tuple(feature.field, std::string_view(feature.statistic), std::string_view(feature.place)),
        columns.size());
  for (const Feature& feature : expected.features) {
    auto [found, end] = columns.equal_range({fields[feature.field], feature.statistic, feature.place});
    for (; found != end; ++found) {
      const auto time = layout.features[found->second].time;
      if (!time || !feature.time || same_time(layout.times[*time], expected.times[*feature.time])) break;
    }
    if (found == end &&
        std::ranges::count(run.faults, expected.fields[feature.field].name, &Fault::variable) == 0) {
      reject(run.name, fmt::format("it does not give the feature '{}' of {}", feature.name, against),
             "Write the same variables at the same times, or test the means alone", mismatch);
    }
    run.values.push_back(found == end ? NAN : own.values[found->second]);
    if (!own.sketches.empty())
      run.sketches.push_back(found == end ? std::vector<double>() : own.sketches[found->second]);
  }
  take_digests(run, reduction, fields, expected, against);
  return run;
}

void reject_faulty_member(const std::string& run, const Fault& fault) {
  reject(run, fault.variable + " " + fault.problem,
         "A reference needs sound members: run it again, or exclude a variable that is meant to be so",
         Error::Kind::unsound_members);
}

void reject_no_effect(const std::string& run, const std::string& identical_run) {
  reject(run, fmt::format("the perturbation had no effect: it is identical to {}", identical_run),
         "Check that the model uses each run's seed, and that the amplitude is above the rounding of its "
         "state and output",
         Error::Kind::unsound_members);
}

}  // namespace ensign
