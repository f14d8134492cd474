#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/raw/codecs.hpp"
#include "io/raw/raw_file.hpp"
#include "io/zarr/store.hpp"

namespace ensign {

/// Many chunks in one stored object, with an index of their offsets and lengths.
struct ZarrShards {
  Extents chunks;  // in a shard, along each dimension
  bool index_at_end = true;
  bool index_is_big_endian = false;
  std::vector<CodecStep> index_codecs;
};

enum class ZarrStrings { bytes, utf32, variable };

/// An array's metadata, the same for both versions of Zarr.
struct ZarrArray {
  RawArray array;  // cannot be read yet
  std::size_t item_bytes = 0;
  ZarrStrings strings = ZarrStrings::bytes;
  std::string fill;  // one item
  bool needs_every_chunk = false;

  std::string key_prefix;  // of its chunks
  char key_separator = '.';
  bool keys_begin_with_c = false;

  Extents order;  // of the dimensions within a chunk; empty for C order
  bool is_delta_coded = false;
  std::vector<CodecStep> codecs;
  std::optional<ZarrShards> shards;
  std::string unsupported;  // a codec that ensign lacks, which matters only if the array is read
};

struct ZarrHierarchy {
  int version = 2;
  Attributes attributes;
  std::vector<ZarrArray> arrays;
};

/// From consolidated metadata where there is any, and else by walking the store.
ZarrHierarchy read_zarr_metadata(ZarrStore& store);

}  // namespace ensign
