#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "ensign/api.hpp"
#include "ensign/field_view.hpp"

// Reduces a run's fields to a few numbers while they are in the model's memory. docs/library.md has an
// example.
namespace ensign {

/// Where a field's cells lie, in degrees. Without `areas` the grid is regular: a row for each latitude, with
/// a cell for each longitude. With them it is a list, and each of the three has one entry for each cell.
struct GridCoordinates {
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  std::vector<double> areas;  // in any unit
};

/// What a Recorder kept of one run. Copies share it.
class RecordedRun {
 public:
  struct Content;
  /// For ensign's own use, as is `content`.
  explicit RecordedRun(std::shared_ptr<const Content> content) : content_(std::move(content)) {}
  [[nodiscard]] const Content& content() const { return *content_; }

  /// As a file that `summarize`, `test` and `verify` take as a run. Only a run with the default features has
  /// one.
  ENSIGN_API void save(const std::filesystem::path& path) const;
  ENSIGN_API static RecordedRun load(const std::filesystem::path& path);

 private:
  std::shared_ptr<const Content> content_;
};

/// Records one run, on one grid. Its calls throw Error on bad input, and are for one thread at a time.
class Recorder {
 public:
  /// `name` is for messages. `features` is as in FeatureSetup.
  ENSIGN_API Recorder(const std::string& name, const GridCoordinates& grid, const std::string& features = "");

  /// Reads the field at once, or on a GPU queues that on its stream. A variable's steps must ascend, with the
  /// same levels, type and units in each.
  ENSIGN_API void add(const std::string& variable, const FieldView& field, std::size_t step = 0,
                      const std::string& units = "");
  /// Ends the recording.
  ENSIGN_API RecordedRun finish();

  Recorder(Recorder&&) = default;
  Recorder& operator=(Recorder&&) = default;

 private:
  std::shared_ptr<class Recording> recording_;
};

}  // namespace ensign
