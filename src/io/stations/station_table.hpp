// Observations, and forecasts at stations, in CSV. docs/observations.md gives the columns.
#pragma once

#include "io/stations/report_store.hpp"

namespace ensign {

/// Whether the file is text whose header names a time and a station or a position.
bool is_station_table(const std::filesystem::path& file);

/// Of a table with a `replicate` column it adds the rows of that replicate, and with none given only lists
/// them.
void read_station_table(const std::filesystem::path& file, std::optional<int> replicate, ReportStore& store);

}  // namespace ensign
