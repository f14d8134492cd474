#include "io/netcdf/classic_header.hpp"
#include "io/netcdf/containers.hpp"

namespace ensign {

RawFile open_classic_netcdf(const std::shared_ptr<const InputFile>& file) {
  std::optional<ClassicHeader> header;
  for (std::size_t bytes = 16384; !header; bytes *= 8) {
    header = parse_classic_header(file->read_up_to(0, bytes), file->size(), file->name());
  }
  for (std::size_t index = 0; index < header->layouts.size(); ++index) {
    header->file.arrays[index].read = [file, layout = header->layouts[index]](const Box& box,
                                                                              std::byte* out) {
      read_strided(*file, layout, box, out);
    };
  }
  return std::move(header->file);
}

}  // namespace ensign
