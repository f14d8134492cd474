#include "io/open.hpp"

#include <algorithm>
#include <set>

#include "compute/parallel.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/cf/interpret.hpp"
#include "io/forecast_starts.hpp"
#include "io/grib/grib_file.hpp"
#include "io/grid_file.hpp"
#include "io/join.hpp"
#include "io/netcdf/containers.hpp"
#include "io/paths.hpp"
#include "io/sniff.hpp"
#include "io/zarr/http_store.hpp"
#include "io/zarr/zarr_file.hpp"

namespace ensign {
namespace {

FileContents open_url(const std::string& url) {
  const std::shared_ptr<ZarrStore> store = http_store(url, HttpSettings::from_environment());
  FileContents contents = interpret(open_zarr(store));
  if (store->is_offline())
    contents.notes.push_back(store->name() + " could not be reached, so the copy in the cache was read");
  return contents;
}

FileContents open_contents(const std::string& path) {
  if (is_url(path)) return open_url(path);
  if (is_zarr_directory(path)) return interpret(open_zarr(directory_store(path)));
  const auto file = std::make_shared<const InputFile>(path);
  const Container container = require_container(*file);
  if (container == Container::grib) return open_grib(file);
  return interpret(container == Container::netcdf4 ? open_netcdf4(file) : open_classic_netcdf(file));
}

// Keeps the first of each key.
template <class Item, class Key>
void drop_repeats(std::vector<Item>& items, const Key& key_of) {
  std::set<std::string> seen;
  std::erase_if(items, [&](const Item& item) { return !seen.insert(key_of(item)).second; });
}

void describe_files(const std::vector<FileContents>& files, Dataset& dataset) {
  std::vector<std::string> formats;
  dataset.is_era5 = true;
  for (const FileContents& file : files) {
    if (file.pieces.empty() && files.size() > 1) dataset.notes.push_back(file.name + " holds no field");
    dataset.files.push_back(file.name);
    dataset.is_era5 = dataset.is_era5 && file.is_era5;
    dataset.areas.insert(dataset.areas.end(), file.areas.begin(), file.areas.end());
    dataset.omitted.insert(dataset.omitted.end(), file.omitted.begin(), file.omitted.end());
    dataset.notes.insert(dataset.notes.end(), file.notes.begin(), file.notes.end());
    formats.push_back(file.format);
  }
  drop_repeats(formats, std::identity());
  drop_repeats(dataset.areas, [](const Variable& area) { return area.name; });
  drop_repeats(dataset.omitted, [](const Omission& omission) { return omission.name; });
  dataset.format = listed(formats);
}

void require_fields(const Dataset& dataset) {
  if (!dataset.variables.empty() || !dataset.areas.empty()) return;
  std::vector<std::string> reasons;
  for (const Omission& omission : dataset.omitted)
    reasons.push_back(fmt::format("{} is {}", omission.name, omission.reason));
  reject(dataset.name, reasons.empty() ? "it holds no variable" : "it holds no field: " + listed(reasons, 6),
         "Check that this is the file that the model wrote its output to, and that the run finished");
}

}  // namespace

std::vector<std::string> run_paths(const std::vector<std::string>& arguments) {
  std::vector<std::string> paths;
  for (const auto& argument : arguments) {
    const auto found = is_url(argument) ? std::vector{argument} : expand_glob(argument);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

Dataset open_dataset(const std::vector<std::string>& paths, const OpenOptions& options) {
  if (paths.empty()) reject("input", "no file was given", "Name a file, a directory, a glob or a URL");
  const std::vector<std::string> expanded = data_paths(paths);
  std::vector<FileContents> files(expanded.size());
  parallel_for(files.size(), [&](std::size_t index) { files[index] = open_contents(expanded[index]); });
  if (options.infer_starts) infer_forecast_starts(files);

  Dataset dataset{.name = is_url(paths.front()) ? files.front().name : paths.front()};
  if (paths.size() > 1) dataset.name += fmt::format(" and {} more", paths.size() - 1);
  describe_files(files, dataset);
  std::optional<FileContents> grid_file;
  if (!options.grid_file.empty()) {
    grid_file = open_contents(options.grid_file.string());
    for (const FileContents& file : files) check_grid_identity(*grid_file, file);
  }
  join_files(std::move(files), dataset);
  require_fields(dataset);
  if (grid_file) apply_grid_file(*grid_file, options.grid_file_is_shared, dataset);
  drop_repeats(dataset.notes, std::identity());
  return dataset;
}

}  // namespace ensign
