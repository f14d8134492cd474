#include "io/fuzz_target.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "core/error.hpp"
#include "data/quantity.hpp"
#include "io/cf/interpret.hpp"
#include "io/cf/time_units.hpp"
#include "io/grib/framing.hpp"
#include "io/join.hpp"
#include "io/netcdf/containers.hpp"
#include "io/raw/boxes.hpp"
#include "io/zarr/zarr_file.hpp"
#include "units/units.hpp"

namespace {

class OneChunkStore final : public ensign::ZarrStore {
 public:
  explicit OneChunkStore(std::string_view bytes)
      : metadata_(bytes.substr(0, bytes.find('\0'))),
        chunk_(bytes.substr(std::min(metadata_.size() + 1, bytes.size()))) {}

  [[nodiscard]] std::string name() const override { return "store"; }
  [[nodiscard]] bool is_remote() const override { return false; }
  std::vector<std::string> children(const std::string& /*prefix*/) override { return {}; }
  std::optional<std::string> document(const std::string& key) override {
    const bool is_version_3 = metadata_.find("node_type") != std::string::npos;
    return key == (is_version_3 ? "zarr.json" : ".zmetadata") ? std::optional(metadata_) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::string> chunk(const std::string& /*key*/,
                                                 const std::optional<ensign::ByteRange>& range,
                                                 std::size_t /*most_bytes*/) const override {
    if (chunk_.empty()) return {};
    const std::size_t size = chunk_.size();
    return range ? chunk_.substr(std::min(size, range->offset.value_or(size - std::min(size, range->length))),
                                 range->length)
                 : chunk_;
  }

 private:
  std::string metadata_;
  std::string chunk_;
};

std::shared_ptr<const ensign::InputFile> file_in_memory(std::string_view bytes) {
  static const int descriptor = memfd_create("fuzz", MFD_CLOEXEC);
  ensign::ensure(
      ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "memory takes the input");
  return std::make_shared<const ensign::InputFile>("/proc/self/fd/" + std::to_string(descriptor));
}

void interpret_and_read(const ensign::RawFile& file) {
  // Sizes up to the stated limits are legal, and would only slow the search.
  for (const ensign::RawArray& array : file.arrays) {
    if (ensign::volume(array.shape) > 4096 || ensign::volume(array.chunk) > 4096) return;
  }
  ensign::Dataset dataset;
  ensign::join_files({ensign::interpret(file)}, dataset);
  for (const ensign::Variable& variable : dataset.variables) {
    std::vector<double> values(variable.grid->cells);
    variable.read({}, values);
    variable.read({variable.times.size() - 1, variable.levels.count() - 1}, values);
  }
}

void parse_label(std::string_view label) {
  ensign::find_conversion(label, "m", "geopotential");
  ensign::identify_quantity(label);
  ensign::parse_time(label);
  ensign::parse_duration(label);
  const auto units = ensign::parse_time_units(label, static_cast<ensign::Calendar>(label.size() % 6));
  for (const double value : {0.0, -1.5, 1e6, 20200229.5, -9e12, 1e300}) {
    if (const auto date = units ? units->date(value) : std::nullopt)
      ensign::ensure(exists(*date, units->calendar), "a date is in its calendar");
  }
}

}  // namespace

void parse_untrusted(std::string_view bytes) {
  try {
    if (bytes.starts_with("CDF")) {
      interpret_and_read(ensign::open_classic_netcdf(file_in_memory(bytes)));
    } else if (bytes.starts_with("GRIB")) {
      const auto file = file_in_memory(bytes);
      for (const ensign::GribField& field : ensign::find_grib_fields(*file))
        ensign::read_grib_field(*file, field);
    } else if (bytes.starts_with('{')) {
      interpret_and_read(ensign::open_zarr(std::make_shared<OneChunkStore>(bytes)));
    } else {
      parse_label(bytes);
    }
  } catch (const ensign::Error&) {
    // A refusal is a right answer.
  }
}

// libFuzzer's entry point: see ci/fuzz.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  parse_untrusted({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
