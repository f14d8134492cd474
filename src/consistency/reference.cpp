#include "consistency/reference.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "consistency/admission.hpp"
#include "consistency/numbered_axes.hpp"
#include "consistency/rounding.hpp"
#include "consistency/spoiled_members.hpp"
#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

void require_grid_size(const Reduction& reduction, const Reference& reference) {
  const auto& sizes = reference.grid_sizes;
  const auto is_known = [&](const Field& field) { return std::ranges::count(sizes, field.grid.cells) > 0; };
  if (sizes.empty() || !reduction.layout.from_fields ||
      std::ranges::any_of(reduction.layout.fields, is_known))
    return;
  reject(reduction.run.name,
         fmt::format("it is on another grid than {}, which has {} cells", reference.name, sizes.front()),
         "Run on the grid of the summary", Error::Kind::mismatch);
}

void reject_repeat(const Run& run, const std::vector<Run>& earlier) {
  // Runs that blew up alike have failed, rather than been given twice.
  const auto twin = std::ranges::find_if(earlier, [&](const Run& other) {
    return run.faults.empty() && other.faults.empty() && same_run(run, other);
  });
  if (twin == earlier.end()) return;
  reject(run.name,
         twin->name == run.name ? "the same run is given twice"
                                : fmt::format("it is the same run as {}: they are identical", twin->name),
         "Give each run once, each with a perturbation of its own that takes effect");
}

void reject_identical_members(const std::vector<Run>& runs) {
  const auto key_of = [](const Run& run) {
    return run.checksums.empty() ? checksum(run.values) : checksum(run.checksums);
  };
  std::multimap<std::uint64_t, const Run*> by_values;
  for (const Run& run : runs) {
    for (auto [other, end] = by_values.equal_range(key_of(run)); other != end; ++other) {
      if (!same_run(*other->second, run)) continue;
      if (other->second->name == run.name) reject(run.name, "the same run is given twice", "Give each once");
      reject_no_effect(run.name, other->second->name);
    }
    by_values.emplace(key_of(run), &run);
  }
}

/// Bookkeeping that is the same in every member says nothing of the model, and nor does a scalar that is
/// never set.
Ensemble without_idle_incidentals(const Ensemble& ensemble) {
  const Layout& layout = ensemble.layout;
  const std::vector<Run>& runs = ensemble.runs;
  std::set<std::string> idle;
  for (std::size_t index = 0; index < layout.fields.size(); ++index) {
    const Field& field = layout.fields[index];
    const bool is_unset = std::ranges::count(runs.front().faults, field.name, &Fault::variable) > 0;
    if (field.role == Role::field || (field.role == Role::scalar && !is_unset)) continue;
    const auto is_alike = [&](const Run& run) {
      return run.sum_checksums[index] == runs.front().sum_checksums[index];
    };
    if (std::ranges::all_of(runs, is_alike)) idle.insert(field.name);
  }
  Ensemble kept = keep_features(
      ensemble, [&](const Feature& feature) { return !idle.contains(layout.fields[feature.field].name); });
  for (const Field& field : layout.fields) {
    if (field.role == Role::scalar && idle.contains(field.name)) kept.layout.left_out.push_back(field.name);
  }
  for (Run& run : kept.runs) {
    std::erase_if(run.faults, [&](const Fault& fault) { return idle.contains(fault.variable); });
    if (!run.faults.empty()) reject_faulty_member(run.name, run.faults.front());
  }
  return kept;
}

}  // namespace

bool Candidate::has_faults() const {
  return std::ranges::any_of(runs_, [](const Run& run) { return !run.faults.empty(); });
}

Candidate Candidate::less(const std::vector<double>& offsets) const {
  Candidate moved = *this;
  for (Run& run : moved.runs_) std::ranges::transform(run.values, offsets, run.values.begin(), std::minus());
  return moved;
}

Selection Reference::selection(const std::vector<std::string>& times) const {
  return {.set = members.layout.set,
          .filter = filter,
          .times = times,
          .expected = &members.layout,
          .checksums = !members.runs.front().checksums.empty(),
          .slab_levels = members.layout.slab_levels};
}

std::size_t Reference::digested() const {
  return members.layout.slabs.empty() ? 0 : std::min(members.runs.size(), digested_members);
}

void Reference::admit(const Reduction& reduction, Candidate& candidate) const {
  const Layout& own = reduction.layout;
  const Layout& layout = members.layout;
  const auto adapted = with_axes_of(layout, reduction);
  Run run = conform(adapted ? *adapted : reduction, layout, name);
  if (adapted)
    add_once(candidate.notes_,
             "A recorder only numbers its steps and levels, so they were paired in order with the times and "
             "levels of the model's files.");
  require_grid_size(reduction, *this);
  // The tolerance rule's run is unperturbed, and so may well repeat.
  if (layout.set != tolerance_features) reject_repeat(run, candidate.runs_);
  candidate.runs_.push_back(std::move(run));

  Coverage& coverage = candidate.coverage_;
  coverage.variables = layout.fields.size();
  coverage.times = std::max<std::size_t>(1, (layout.from_fields ? layout : own).times.size());
  for (const auto* names : {&layout.left_out, &own.left_out}) {
    for (const std::string& variable : *names) add_once(coverage.left_out, variable);
  }
  std::vector<std::string> names = own.unread;
  for (const Field& field : own.fields) {
    if (field.role != Role::bookkeeping) names.push_back(field.name);
  }
  for (const std::string& variable : names) {
    if (layout.find(variable) != nullptr || std::ranges::count(coverage.left_out, variable) > 0) continue;

    add_once(filter.keeps(variable) ? coverage.lacking : coverage.left_out, variable);
  }
  coverage.idle_excludes = filter.idle_excludes(coverage.left_out);
  if (own.from_fields && !layout.from_fields) {
    add_once(candidate.notes_,
             fmt::format("The reference does not say its output time. The runs were read at {}.",
                         describe(own.times)));
    for (const std::string& note : own.notes) add_once(candidate.notes_, note);
  }
}

void Reference::add_member(const Reduction& member) {
  if (members.runs.empty()) members.layout = member.layout;
  const std::string first = members.runs.empty() ? member.run.name : members.runs.front().name;
  if (member.layout.from_fields != members.layout.from_fields) {
    reject(member.run.name,
           fmt::format("it cannot join {}: one is model output and the other a PyCECT file", first),
           "Make the reference from one kind");
  }
  Run run = conform(member, members.layout, first);
  // A recorded run has checksums even where none were asked for.
  if (!members.runs.empty() && run.checksums.empty() != members.runs.front().checksums.empty()) {
    run.checksums = {};
    for (Run& other : members.runs) other.checksums = {};
  }
  for (const Fault& fault : run.faults) {
    if (is_closed || members.layout.find(fault.variable)->role == Role::field)
      reject_faulty_member(run.name, fault);
  }
  // The first member is held to this one too, as it may be the one that is short of a variable, or has the
  // NaN.
  for (const Field& field : member.layout.fields) {
    const Field* known = members.layout.find(field.name);
    if (known == nullptr && !is_closed) {
      reject(first, fmt::format("it lacks {}, which {} has", field.name, run.name),
             "Write the same variables in every member, or exclude these", Error::Kind::mismatch);
    }
    if (known == nullptr || is_closed || field.role != Role::field) continue;
    if (const auto fault = gap_fault(*known, field, true, run.name)) reject_faulty_member(first, *fault);
  }
  // As a file keeps them, so that storing a reference changes no verdict.
  if (members.runs.size() >= digested_members) run.digests = {};
  for (std::size_t slab = 0; !members.runs.empty() && slab < run.digests.size(); ++slab) {
    std::ranges::transform(run.digests[slab], members.runs.front().digests[slab], run.digests[slab].begin(),
                           [](double sum, double base) { return base + static_cast<float>(sum - base); });
  }
  members.runs.push_back(std::move(run));
}

void Reference::close() {
  if (members.runs.size() < 2) {
    reject(name, fmt::format("a reference cannot be made of {}", counted(members.runs.size(), "run")),
           "Give each member of a perturbed ensemble as an argument of its own: 30 or more is best",
           Error::Kind::unsound_members);
  }
  if (!std::exchange(is_closed, true)) members = without_idle_incidentals(members);
  reject_identical_members(members.runs);
  reject_spoiled_members(members);
  for (Run& run : members.runs) run.sketches = {};
  feature_spreads(*this);
}

void Reference::record(const std::string& event) {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  const auto now = format_time(advance(DateTime{}, std::chrono::duration_cast<Duration>(since_epoch)));
  auto line = fmt::format("{}: {}", now, event);
  std::ranges::replace(line, '\n', ' ');
  history.push_back(line);
  provenance.emplace("made", now);
}

}  // namespace ensign
