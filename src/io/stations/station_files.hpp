// The files of a dataset that hold stations.
#pragma once

#include "io/file_contents.hpp"

namespace ensign {

/// If the other files hold fields that vary in time, removes those of stations and returns their names.
std::vector<std::string> take_station_files(std::vector<FileContents>& files);

/// Reads the reports of all files into the pieces of one. Files that hold stations as arrays stay as they are
/// if they all list the same.
void gather_reports(std::vector<FileContents>& files);

}  // namespace ensign
