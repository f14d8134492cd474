#include "io/stations/station_files.hpp"

#include <algorithm>

#include "io/stations/report_store.hpp"

namespace ensign {
namespace {

const Grid* station_grid(const FileContents& file) {
  const auto found = std::ranges::find_if(
      file.pieces, [](const Piece& piece) { return piece.variable.grid->stations.has_value(); });
  return found == file.pieces.end() ? nullptr : found->variable.grid.get();
}

bool holds_stations(const FileContents& file) {
  return file.add_reports || station_grid(file) != nullptr;
}

}  // namespace

std::vector<std::string> take_station_files(std::vector<FileContents>& files) {
  const auto holds_analyses = [](const FileContents& file) {
    return !holds_stations(file) &&
           std::ranges::any_of(file.pieces, [](const Piece& piece) { return piece.variable.has_time; });
  };
  std::vector<std::string> names;
  if (std::ranges::none_of(files, holds_analyses)) return names;
  for (const FileContents& file : files) {
    if (holds_stations(file)) names.push_back(file.name);
  }
  std::erase_if(files, holds_stations);
  return names;
}

void gather_reports(std::vector<FileContents>& files) {
  const auto first = std::ranges::find_if(files, holds_stations);
  if (first == files.end()) return;
  const auto needs_gathering = [&](const FileContents& file) {
    if (file.add_reports || first->add_reports) return true;
    return station_grid(file) != nullptr && !same_stations(*station_grid(file), *station_grid(*first));
  };
  if (std::ranges::none_of(files, needs_gathering)) return;

  ReportStore store;
  std::size_t count = 0;
  for (FileContents& file : files) {
    if (!holds_stations(file)) continue;
    ++count;
    if (file.add_reports) file.add_reports(store);
    for (const Piece& piece : std::exchange(file.pieces, {})) {
      if (piece.variable.grid->stations && piece.variable.has_time) store.add(piece.variable, file.name);
    }
    file.add_reports = [](ReportStore&) {};
  }
  first->pieces = store.finish(count > 1 ? first->name + " and more" : first->name);
  first->replicates.merge(store.replicates);
  first->omitted.insert(first->omitted.end(), store.omitted.begin(), store.omitted.end());
}

}  // namespace ensign
