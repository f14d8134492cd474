#include "ensign/recorder.hpp"
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "features/recording.hpp"

namespace ensign {
namespace {

Recording& unfinished(const std::shared_ptr<Recording>& recording) {
  if (!recording) reject("Recorder", "it has finished", "Make a new one for each run");
  return *recording;
}

}  // namespace

Recorder::Recorder(const std::string& name, const GridCoordinates& grid, const std::string& features)
    : recording_(std::make_shared<Recording>(name, GridPart{grid, grid.areas.empty()}, Ranks(), features)) {}

void Recorder::add(const std::string& variable, const FieldView& field, std::size_t step,
                   const std::string& units) {
  unfinished(recording_).add(variable, field, step, units);
}

RecordedRun Recorder::finish() {
  std::optional<RecordedRun> run;
  unfinished(recording_).finish([&](const RecordedRun& whole) { run = whole; });
  recording_.reset();
  return run.value();
}

}  // namespace ensign
