#include "io/sniff.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/netcdf/containers.hpp"

namespace ensign {
namespace {

struct Impostor {
  std::string_view beginning;  // in lower case
  std::string_view what;
  std::string_view remedy;
};

constexpr std::string_view page_remedy =
    "The download failed or needed a login: open the file to read why, then download it again";

constexpr Impostor impostors[] = {
    {"pk\x03\x04", "a zip archive", "Unzip it, and give the files inside"},
    {"pk\x05\x06", "an empty zip archive", "Download it again"},
    {"\x1f\x8b", "compressed with gzip", "Unpack it with gunzip"},
    {"bzh", "compressed with bzip2", "Unpack it with bunzip2"},
    {"\xfd"
     "7zxz",
     "compressed with xz", "Unpack it with unxz"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", "Unpack it with unzstd"},
    {"\x0e\x03\x13\x01", "an HDF4 file", "Convert it with h4tonccf"},
    {"<?xml", "an XML or HTML page", page_remedy},
    {"<", "an HTML page", page_remedy},
    {"{", "JSON text",
     "If it is a server's error message, download the data again. For Zarr, name the directory"},
    {"version https://git-lfs", "a Git LFS pointer", "Fetch the data with git lfs pull"},
    {"ensign digest", "a recorder's file, which holds sums and no fields",
     "Give it alone as a run to `summarize` or `test`"},
    {"netcdf ", "CDL text", "Make a NetCDF file of it with ncgen"},
};

// A bulletin header may come before the first message. The edition tells a message from the mere word.
bool has_grib_message(std::string_view start) {
  const std::size_t at = start.find("GRIB");
  return at != std::string_view::npos && at + 7 < start.size() && (start[at + 7] == 1 || start[at + 7] == 2);
}

bool has_bufr_message(std::string_view start) {
  const std::size_t at = start.find("BUFR");
  return at != std::string_view::npos && at + 7 < start.size() && start[at + 7] >= 2 && start[at + 7] <= 4;
}

const Impostor* impostor_in(std::string_view start) {
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  const std::string lower = lowercase(trimmed(start));
  const auto* found = std::find_if(std::begin(impostors), std::end(impostors),
                                   [&](const Impostor& known) { return lower.starts_with(known.beginning); });
  return found == std::end(impostors) ? nullptr : found;
}

bool is_tar(std::string_view start) {
  return start.size() > 262 && start.substr(257, 5) == "ustar";
}

}  // namespace

std::optional<Container> container_of(const InputFile& file) {
  constexpr std::string_view hdf5 = "\x89HDF\r\n\x1a\n";
  const std::string start = file.read_up_to(0, 1024);
  if (start.starts_with("CDF") && (start.size() == 3 || static_cast<unsigned char>(start[3]) < 8))
    return Container::classic_netcdf;
  if (start.starts_with(hdf5.substr(0, 4))) return Container::netcdf4;
  if (start.starts_with("GRIB") && start.size() < 8) return Container::grib;
  if (impostor_in(start) != nullptr || is_tar(start)) return {};
  if (has_grib_message(start)) return Container::grib;
  if (has_bufr_message(start)) return Container::bufr;
  for (std::uint64_t user_block = 512; user_block < file.size(); user_block *= 2) {
    if (file.read_up_to(user_block, hdf5.size()) == hdf5) return Container::netcdf4;
  }
  return {};
}

Container require_container(const InputFile& file) {
  if (const std::optional<Container> container = container_of(file)) return *container;
  if (file.size() == 0) reject_truncated(file.name(), "it is empty");
  const std::string start = file.read_up_to(0, 1024);
  if (const Impostor* impostor = impostor_in(start)) {
    reject(file.name(), fmt::format("it is {}, not NetCDF or GRIB", impostor->what), impostor->remedy);
  }
  if (is_tar(start))
    reject(file.name(), "it is a tar archive, not NetCDF or GRIB", "Unpack it, and give the files inside");
  if (lowercase(file.name()).ends_with(".csv")) {
    reject(file.name(), "no line near the top of the table names the columns of stations' values",
           "Head observations station,time,latitude,longitude,elevation,t2m [K], and forecasts "
           "station,start,lead_hours,elevation,t2m [K]");
  }
  reject(file.name(), "it is neither NetCDF nor GRIB", "Give a NetCDF or GRIB file, or a Zarr directory");
}

void require_whole_netcdf(const std::filesystem::path& path) {
  const auto file = std::make_shared<const InputFile>(path);
  switch (require_container(*file)) {
    case Container::classic_netcdf: open_classic_netcdf(file); break;
    case Container::netcdf4: require_openable_hdf5(file); break;
    case Container::bufr:
      reject(file->name(), "it is BUFR, and a NetCDF file is needed here", "Check the path");
    case Container::grib:
      reject(file->name(), "it is GRIB, and a NetCDF file is needed here", "Check the path");
  }
}

}  // namespace ensign
