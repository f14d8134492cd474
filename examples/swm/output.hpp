#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "diagnostics.hpp"
#include "io/netcdf_file.hpp"
#include "sphere.hpp"

namespace swm {

ensign::GridCoordinates axes_of(const Sphere& sphere);

struct OutputHeader {
  ensign::DateTime start;
  std::optional<double> level;  // hPa
  bool doubles = true;
  std::string source;
};

/// A CF NetCDF file of the output fields, which appears only once it is finished.
class Output {
 public:
  Output(const std::filesystem::path& path, const Sphere& sphere, const OutputHeader& header);

  void append(double hours, const std::vector<Point>& points);
  void finish() const { file_.close(); }

 private:
  ensign::NetcdfFile file_;
  std::size_t records_ = 0;
};

}  // namespace swm
