#include "core/error.hpp"
#include "io/grib/grib_file.hpp"

namespace ensign {

bool reads_grib() {
  return false;
}

void read_bufr(const InputFile& file, ReportStore& /*store*/) {
  reject(file.name(), "it is BUFR, and this ensign was built without ecCodes",
         "Install ecCodes and build ensign again, or give the observations as CSV");
}

FileContents open_grib(const std::shared_ptr<const InputFile>& file) {
  reject(file->name(), "it is GRIB, and this ensign was built without ecCodes",
         "Install ecCodes and build ensign again, or convert the file with cdo -f nc copy");
}

}  // namespace ensign
