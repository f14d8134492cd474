#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>
// The compiled part of the Python package. ensign/_core.pyi has its types.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "data/field_view.hpp"
#include "ensign/scorer.hpp"
#include "features/recorded_file.hpp"
#include "features/recording.hpp"
#include "jobs/verify_with.hpp"

namespace nb = nanobind;
using namespace ensign;

namespace {

using Array = nb::ndarray<nb::ro>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

struct Extent {
  std::size_t size = 1;
  std::size_t stride = 1;
};

/// Some dimensions of an array, with neighbours merged where one stride serves both.
std::vector<Extent> merged_extents(const Array& array, std::size_t first, std::size_t end) {
  std::vector<Extent> extents;
  for (std::size_t dimension = first; dimension < end; ++dimension) {
    const Extent own{array.shape(dimension), static_cast<std::size_t>(array.stride(dimension))};
    if (own.size == 1) continue;
    if (!extents.empty() && extents.back().stride == own.size * own.stride) {
      extents.back() = {extents.back().size * own.size, own.stride};
    } else {
      extents.push_back(own);
    }
  }
  if (extents.empty()) extents.emplace_back();
  return extents;
}

FieldView::Type type_of(const std::string& name, const Array& array) {
  using nb::dlpack::dtype_code;
  const auto type = array.dtype();
  const auto code = static_cast<dtype_code>(type.code);
  if (code == dtype_code::Bfloat) return FieldView::Type::bf16;
  if (code != dtype_code::Float || type.bits < 16 || type.bits > 64)
    reject(name, "it is not an array of floating-point numbers",
           "Give it as float64, float32, float16 or bfloat16");
  if (type.bits == 64) return FieldView::Type::f64;
  return type.bits == 32 ? FieldView::Type::f32 : FieldView::Type::f16;
}

/// Keeps an array alive, with the view of it. Its last `grid_rank` dimensions are the grid's, and the others
/// its levels.
struct ArrayField {
  ArrayField(const std::string& name, Array values, std::size_t grid_rank, std::uintptr_t stream)
      : array(std::move(values)), view(array.data(), type_of(name, array), 0) {
    const auto levels = merged_extents(array, 0, array.ndim() - grid_rank);
    const auto cells = merged_extents(array, array.ndim() - grid_rank, array.ndim());
    if (levels.size() > 1 || cells.size() > 2)
      reject(name, "its dimensions lie in memory in an order that cannot be followed",
             "Give a contiguous copy");
    view.levels = levels.front().size;
    view.level_stride = levels.front().stride;
    view.cells = cells.back().size;
    view.cell_stride = cells.back().stride;
    if (cells.size() == 2) {
      view.block = view.cells;
      view.block_stride = cells.front().stride;
      view.cells *= cells.front().size;
    }
    view.on_gpu = array.device_type() == nb::device::cuda::value ||
                  array.device_type() == nb::device::cuda_managed::value;
    if (!view.on_gpu && array.device_type() != nb::device::cpu::value &&
        array.device_type() != nb::device::cuda_host::value)
      reject(name, "it is on a device that is neither the CPU nor an NVIDIA GPU",
             "Give a copy in the host's memory");
    view.stream = reinterpret_cast<void*>(stream);  // NOLINT(performance-no-int-to-ptr)
  }

  Array array;
  FieldView view;
};

/// Its JSON and its page.
std::tuple<std::string, std::string> rendered(const Report& report) {
  return {report.render(Format::json), report.render(Format::html)};
}

void declare_recording(nb::module_& module) {
  nb::class_<GridCoordinates>(module, "Coordinates")
      .def(nb::init<std::vector<double>, std::vector<double>, std::vector<double>>());
  nb::class_<ArrayField>(module, "Field")
      .def(nb::init<const std::string&, Array, std::size_t, std::uintptr_t>());
  nb::class_<RecordedRun>(module, "RecordedRun").def("save", &RecordedRun::save, Unlocked());
  module.def("prepare_file", prepare_recorded_file);
  module.def(
      "perturb",
      [](const std::string& name, const ArrayField& field, std::uint64_t seed, double amplitude) {
        perturb_field(field.view, name, seed, amplitude, {}, field.view.cells);
      },
      Unlocked());
  nb::class_<Recording>(module, "Recording")
      .def("__init__",
           [](Recording* self, const std::string& name, const GridCoordinates& grid, bool is_regular) {
             new (self) Recording(name, {grid, is_regular});
           })
      .def(
          "add",
          [](Recording& self, const std::string& name, const ArrayField& field, std::size_t step,
             const std::string& units) { self.add(name, field.view, step, units); },
          Unlocked())
      .def("is_idle", &Recording::is_idle)
      .def(
          "finish",
          [](Recording& self) {
            std::optional<RecordedRun> run;
            self.finish([&](const RecordedRun& whole) { run = whole; });
            return run.value();
          },
          Unlocked());
}

void declare_scoring(nb::module_& module) {
  nb::class_<ScoringSetup>(module, "ScoringSetup")
      .def(nb::init<>())
      .def_rw("truth", &ScoringSetup::truth)
      .def_rw("truth_label", &ScoringSetup::truth_label)
      .def_rw("climatology", &ScoringSetup::climatology)
      .def_rw("variables", &ScoringSetup::variables)
      .def_rw("levels", &ScoringSetup::levels)
      .def_rw("regions", &ScoringSetup::regions)
      .def_rw("convention", &ScoringSetup::convention)
      .def_rw("regrid", &ScoringSetup::regrid)
      .def_rw("map", &ScoringSetup::map)
      .def_rw("thresholds", &ScoringSetup::thresholds)
      .def_rw("sampling", &ScoringSetup::sampling)
      .def_rw("orography", &ScoringSetup::orography)
      .def_rw("same_period", &ScoringSetup::same_period)
      .def_rw("allow_missing", &ScoringSetup::allow_missing);
  using NamedField = std::tuple<std::string, const ArrayField*, std::vector<double>, std::string>;
  nb::class_<Scorer>(module, "Scorer")
      .def(nb::init<const ScoringSetup&, const GridCoordinates&>(), Unlocked())
      .def(
          "add",
          [](Scorer& self, const std::vector<NamedField>& given, const std::string& start, double lead_hours,
             std::optional<int> replicate, std::optional<int> member) {
            std::vector<ScorerField> fields;
            fields.reserve(given.size());
            for (const auto& [name, field, levels, units] : given)
              fields.push_back({name, field->view, levels, units});
            self.add(fields, {start, lead_hours, replicate, member});
          },
          nb::arg("fields"), nb::arg("start"), nb::arg("lead_hours"), nb::arg("replicate").none(),
          nb::arg("member").none(), Unlocked())
      .def("merge", &Scorer::merge, Unlocked())
      .def("save", &Scorer::save, Unlocked())
      .def(
          "report", [](Scorer& self) { return rendered(self.report()); }, Unlocked());
}

}  // namespace

NB_MODULE(_core, module) {
  const nb::exception<Error> error(module, "Error");
  declare_recording(module);
  declare_scoring(module);
  module.def(
      "verify",
      [](const std::filesystem::path& config, const InProcessModel& model, bool frozen) {
        return rendered(verify_with({.config = config, .frozen = frozen}, model));
      },
      Unlocked());
}
