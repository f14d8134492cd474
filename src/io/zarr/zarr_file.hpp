#pragma once

#include "io/raw/raw_file.hpp"
#include "io/zarr/store.hpp"

namespace ensign {

/// Version 2 or 3. Chunks are fetched as they are read.
RawFile open_zarr(const std::shared_ptr<ZarrStore>& store);

}  // namespace ensign
