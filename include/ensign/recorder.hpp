#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "ensign/api.hpp"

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

/// A field in the caller's memory, which it does not own. NaN marks a masked cell.
struct FieldView {
  enum class Type { f64, f32 };

  /// Of an array that holds one level after another.
  FieldView(const double* values, std::size_t cell_count, std::size_t level_count = 1)
      : data(values), type(Type::f64), cells(cell_count), levels(level_count), level_stride(cell_count) {}
  FieldView(const float* values, std::size_t cell_count, std::size_t level_count = 1)
      : data(values), type(Type::f32), cells(cell_count), levels(level_count), level_stride(cell_count) {}

  const void* data;
  Type type;
  std::size_t cells;
  std::size_t levels;
  /// In elements. An array that holds one column after another has the strides `levels` and 1.
  std::size_t cell_stride = 1;
  std::size_t level_stride;
};

/// What a Recorder kept of one run. Copies share it.
class RecordedRun {
 public:
  struct Content;
  /// For ensign's own use, as is `content`.
  explicit RecordedRun(std::shared_ptr<const Content> content) : content_(std::move(content)) {}
  [[nodiscard]] const Content& content() const { return *content_; }

 private:
  std::shared_ptr<const Content> content_;
};

/// Records one run, on one grid. Its calls throw Error on bad input, and are for one thread at a time.
class Recorder {
 public:
  /// `name` is for messages. `features` is as in FeatureSetup.
  ENSIGN_API Recorder(const std::string& name, const GridCoordinates& grid, const std::string& features = "");

  /// Reads the field at once. A variable's steps must ascend, with the same levels, type and units in each.
  ENSIGN_API void add(const std::string& variable, const FieldView& field, std::size_t step = 0,
                      const std::string& units = "");
  /// Ends the recording.
  ENSIGN_API RecordedRun finish();

  Recorder(Recorder&&) = default;
  Recorder& operator=(Recorder&&) = default;

 private:
  std::shared_ptr<RecordedRun::Content> content_;
};

}  // namespace ensign
