// CF's discrete sampling geometries (chapter 9): time series, profiles and points.
#pragma once

#include "io/cf/horizontal.hpp"
#include "io/stations/report_store.hpp"

namespace ensign {

/// The stations along a grid's one dimension. Absent where its cells are no stations.
std::optional<Stations> stations_along(const Catalogue& catalogue, const GridSources& sources);

/// Whether it holds stations that do not share one time axis: ragged or incomplete arrays, points, or a
/// single station. Only the ragged ones cannot be read as fields too.
bool lists_reports(const RawFile& file, bool only_ragged);
void read_listed_reports(const RawFile& file, ReportStore& store);

}  // namespace ensign
