#include "io/forecast_starts.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ensign {
namespace {

struct StartlessFile {
  FileContents* file;
  DateTime first;
  DateTime last;
  Calendar calendar;
};

std::optional<StartlessFile> as_startless(FileContents& file) {
  std::optional<StartlessFile> found;
  for (const Piece& piece : file.pieces) {
    const TimeStep& first = piece.variable.times.front();
    const TimeStep& last = piece.variable.times.back();
    if (first.start || !first.valid || !last.valid) continue;
    if (!found) found = {&file, *first.valid, *last.valid, piece.variable.calendar};
    found->first = std::min(found->first, *first.valid);
    found->last = std::max(found->last, *last.valid);
  }
  return found;
}

// Models count "hours since" their start. A fixed epoch is long before, or shared by runs that overlap.
bool epochs_are_starts(const std::vector<StartlessFile>& files) {
  constexpr std::chrono::days longest_first_lead(46);
  for (const StartlessFile& one : files) {
    const std::optional<DateTime>& epoch = one.file->epoch;
    if (!epoch || *epoch > one.first || elapsed(*epoch, one.first, one.calendar) > longest_first_lead)
      return false;
    for (const StartlessFile& other : files) {
      if (other.file->epoch == epoch && one.first < other.first && other.first <= one.last) return false;
    }
  }
  return true;
}

}  // namespace

void renumber_lagged_members(std::vector<FileContents>& files) {
  std::map<std::optional<DateTime>, std::set<int>> by_start;
  std::set<int> all;
  for (const FileContents& file : files) {
    for (const Piece& piece : file.pieces) {
      const Variable& own = piece.variable;
      if (own.members.empty() || !own.has_time) continue;
      if (own.times.front().start != own.times.back().start) return;
      by_start[own.times.front().start].insert(own.members.begin(), own.members.end());
      all.insert(own.members.begin(), own.members.end());
    }
  }
  const auto has_its_share = [&](const auto& entry) {
    return entry.second.size() * by_start.size() == all.size();
  };
  if (by_start.size() < 2 || !std::ranges::all_of(by_start, has_its_share)) return;
  for (FileContents& file : files) {
    for (Piece& piece : file.pieces) {
      if (!piece.variable.has_time) continue;
      const std::set<int>& numbers = by_start[piece.variable.times.front().start];
      for (int& member : piece.variable.members)
        member = static_cast<int>(std::distance(numbers.begin(), numbers.find(member)));
    }
  }
  files.front().notes.emplace_back(
      "Each start has member numbers of its own, so its members are numbered from 0");
}

void infer_forecast_starts(std::vector<FileContents>& files) {
  std::vector<StartlessFile> startless;
  for (FileContents& file : files) {
    if (const std::optional<StartlessFile> found = as_startless(file)) startless.push_back(*found);
  }
  const bool by_epoch = epochs_are_starts(startless);
  for (const StartlessFile& one : startless) {
    const DateTime start = by_epoch ? one.file->epoch.value_or(one.first) : one.first;
    for (Piece& piece : one.file->pieces) {
      std::vector<TimeStep> steps = piece.variable.times;
      for (TimeStep& step : steps) {
        if (step.start || !step.valid) continue;
        step.start = start;
        step.lead = elapsed(start, *step.valid, one.calendar);
      }
      piece.variable.times = std::move(steps);
    }
    one.file->notes.push_back(
        std::string("The forecast has no forecast_reference_time: each file is taken to start at ") +
        (by_epoch ? "the date in its time units" : "its first time") + " (see --start and --analyses)");
  }
}

}  // namespace ensign
