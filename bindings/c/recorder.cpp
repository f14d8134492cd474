#include <ensign.h>
#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mutex>

#include "features/recorded_file.hpp"
#include "features/recording.hpp"

namespace ensign {
namespace {

struct OpenRecorder {
  std::string path = "the recorder";
  ensign_ranks ranks{0, 1, nullptr, nullptr, nullptr, nullptr};
  GridPart grid;
  bool has_grid = false;
  std::optional<Recording> recording;  // absent after the grid only if that failed, and then on every rank
  std::optional<Error> first_error;

  [[nodiscard]] std::string problem() const { return first_error ? first_error->cause() : ""; }

  Recording& started() {
    if (!recording && first_error) throw Error(*first_error);
    if (!recording)
      reject(path, "its grid has not been described", "Do that after the open, and before the first field");
    return *recording;
  }
};

/// Handles are numbers that are never used again, so a stale one can be told.
class OpenRecorders {
 public:
  ensign_recorder add() {
    const std::scoped_lock lock(mutex_);
    recorders_[++last_id_] = std::make_shared<OpenRecorder>();
    return {last_id_};
  }

  std::shared_ptr<OpenRecorder> find(ensign_recorder handle) {
    const std::scoped_lock lock(mutex_);
    if (!recorders_.contains(handle.id))
      reject("the recorder", "it is closed, or was never opened", "Open a new one for each run");
    return recorders_[handle.id];
  }

  void remove(ensign_recorder handle) {
    const std::scoped_lock lock(mutex_);
    recorders_.erase(handle.id);
  }

 private:
  std::mutex mutex_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, std::shared_ptr<OpenRecorder>> recorders_;
};

/// Never destroyed: at the exit of a model that has not closed its recorder, CUDA may be gone already.
OpenRecorders& open_recorders() {
  static auto* const recorders = new OpenRecorders;
  return *recorders;
}

thread_local std::array<char, 2048> last_message;

template <class Work>
int as_status(const Work& work) noexcept {
  try {
    work();
    return ENSIGN_OK;
  } catch (const std::exception& error) {
    last_message.fill('\0');
    std::string_view(error.what()).copy(last_message.data(), last_message.size() - 1);
    return ENSIGN_ERROR;
  }
}

template <class Work>
int on_recorder(ensign_recorder handle, const Work& work) noexcept {
  return as_status([&] {
    const auto recorder = open_recorders().find(handle);
    try {
      work(*recorder);
    } catch (const std::exception& error) {
      const auto* own = dynamic_cast<const Error*>(&error);
      if (!recorder->first_error) recorder->first_error = own != nullptr ? *own : Error(error.what());
      throw;
    }
  });
}

Ranks ranks_of(const ensign_ranks& given) {
  const auto require = [](int status) {
    if (status != 0)
      reject("the recorder", "its ranks could not exchange their sums", "Check the model's MPI");
  };
  return {given.rank, given.count,
          [=](const void* bytes, std::size_t size, int to) {
            require(given.send(given.context, bytes, size, to));
          },
          [=](void* bytes, std::size_t size, int from) {
            require(given.receive(given.context, bytes, size, from));
          }};
}

/// A null array is an empty one, which the grid's checks refuse on all ranks together.
template <class Value>
std::vector<Value> copy_of(const Value* values, std::size_t count) {
  return values != nullptr ? std::vector(values, values + count) : std::vector<Value>();
}

void require_no_grid(const OpenRecorder& recorder) {
  if (recorder.has_grid)
    reject(recorder.path, "its grid has been described already",
           "Give the cells that a rank owns first, and then the grid, once");
}

void start(OpenRecorder& recorder, GridCoordinates coordinates, bool is_regular) {
  require_no_grid(recorder);
  recorder.has_grid = true;
  GridPart grid = std::move(recorder.grid);
  grid.coordinates = std::move(coordinates);
  grid.is_regular = is_regular;
  grid.problem = recorder.problem();
  recorder.recording.emplace(recorder.path, grid, ranks_of(recorder.ranks));
}

FieldView view_of(const OpenRecorder& recorder, const char* name, const ensign_field* field) {
  if (name == nullptr || field == nullptr) reject(recorder.path, "a field or its name is null", "Give both");
  if (field->type < ENSIGN_F64 || field->type > ENSIGN_BF16)
    reject(recorder.path, fmt::format("{} has no type", name),
           "Set it to ENSIGN_F64, ENSIGN_F32, ENSIGN_F16 or ENSIGN_BF16");
  FieldView view(field->data, static_cast<FieldView::Type>(field->type - ENSIGN_F64), field->cells,
                 std::max<std::size_t>(field->levels, 1));
  view.on_gpu = field->on_gpu != 0;
  view.stream = field->stream;
  if (field->block == 0 || field->block == field->cells) return view;
  if (field->cells % field->block != 0)
    reject(recorder.path,
           fmt::format("the {} cells of {} do not fill blocks of {}", field->cells, name, field->block),
           "Count the last block's padding among the cells");
  view.level_stride = field->block;
  if (field->block == 1) {
    view.cell_stride = view.levels;
  } else {
    view.block = field->block;
    view.block_stride = field->block * view.levels;
  }
  return view;
}

}  // namespace
}  // namespace ensign

using ensign::OpenRecorder;

const char* ensign_message() {
  return ensign::last_message.data();
}

int ensign_open(ensign_recorder* recorder, const char* path) {
  return ensign_open_shared(recorder, path, nullptr);
}

int ensign_open_shared(ensign_recorder* recorder, const char* path, const ensign_ranks* ranks) {
  const int status = ensign::as_status([&] {
    if (recorder == nullptr)
      ensign::reject("the recorder", "its handle is null", "Give the address of an ensign_recorder");
    *recorder = ensign::open_recorders().add();
  });
  if (status != ENSIGN_OK) return status;
  return ensign::on_recorder(*recorder, [&](OpenRecorder& open) {
    if (ranks != nullptr && (ranks->rank < 0 || ranks->rank >= ranks->count || ranks->send == nullptr ||
                             ranks->receive == nullptr))
      ensign::reject(open.path, "its ranks are not set up", "Start MPI before the open");
    if (ranks != nullptr) open.ranks = *ranks;
    if (path == nullptr) ensign::reject(open.path, "it has no file name", "Give one, such as run.digest");
    open.path = path;
    if (open.ranks.rank == 0) ensign::prepare_recorded_file(path);
  });
}

int ensign_own_cells(ensign_recorder recorder, size_t cells, const int64_t* index, size_t total_cells) {
  return ensign::on_recorder(recorder, [&](OpenRecorder& open) {
    ensign::require_no_grid(open);
    open.grid = {.is_whole = false, .index = ensign::copy_of(index, cells), .total_cells = total_cells};
  });
}

int ensign_regular_grid(ensign_recorder recorder, size_t rows, const double* latitudes, size_t columns,
                        const double* longitudes) {
  return ensign::on_recorder(recorder, [&](OpenRecorder& open) {
    ensign::start(open, {ensign::copy_of(latitudes, rows), ensign::copy_of(longitudes, columns), {}}, true);
  });
}

int ensign_cell_grid(ensign_recorder recorder, size_t cells, const double* latitudes,
                     const double* longitudes, const double* areas) {
  return ensign::on_recorder(recorder, [&](OpenRecorder& open) {
    ensign::start(open,
                  {ensign::copy_of(latitudes, cells), ensign::copy_of(longitudes, cells),
                   ensign::copy_of(areas, cells)},
                  false);
  });
}

int ensign_add(ensign_recorder recorder, const char* name, int64_t step, const ensign_field* field) {
  return ensign::on_recorder(recorder, [&](OpenRecorder& open) {
    const ensign::FieldView view = ensign::view_of(open, name, field);
    if (step < 0)
      ensign::reject(open.path, fmt::format("{} is added at step {}", name, step),
                     "Count the steps from 0 or 1");
    open.started().add(name, view, static_cast<std::size_t>(step),
                       field->units != nullptr ? field->units : "");
  });
}

int ensign_perturb(ensign_recorder recorder, const char* name, int64_t seed, double amplitude,
                   const ensign_field* field) {
  return ensign::on_recorder(recorder, [&](OpenRecorder& open) {
    const ensign::FieldView view = ensign::view_of(open, name, field);
    open.started().perturb(name, view, static_cast<std::uint64_t>(seed), amplitude);
  });
}

int ensign_close(ensign_recorder recorder) {
  return ensign::as_status([&] {
    const auto open = ensign::open_recorders().find(recorder);
    ensign::open_recorders().remove(recorder);
    const std::unique_ptr<ensign_ranks, void (*)(ensign_ranks*)> release(&open->ranks,
                                                                         [](ensign_ranks* ranks) {
                                                                           if (ranks->release != nullptr)
                                                                             ranks->release(ranks->context);
                                                                         });
    // The other ranks wait in the description of the grid, and must hear of this.
    if (!open->has_grid) {
      if (!open->first_error)
        open->first_error = ensign::Error("it was closed before its grid was described");
      ensign::start(*open, {}, true);
    }
    open->started().finish([&](const ensign::RecordedRun& run) { run.save(open->path); }, open->problem());
  });
}
