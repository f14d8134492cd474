#include <filesystem>

#include "io/open.hpp"
#include "io/zarr_stores.hpp"

using namespace ensign;

TEST_CASE("what zarr-python writes reads back, in both versions and each codec") {
  const Scratch scratch;
  SKIP_UNLESS(write_with_zarr_python(scratch), "no zarr-python 3");
  int stores = 0;
  for (const auto& store : std::filesystem::directory_iterator(scratch / "stores")) {
    INFO(store.path());
    const Dataset dataset = open_dataset({store.path()});
    const Variable t = named(dataset, "t");
    check_written_values(t);
    CHECK(t.times.back().valid == DateTime{2020, 1, 1, 18});
    CHECK(t.levels.values == Values{500, 850});
    CHECK_THAT(notes_of(dataset), Says("ERA5T"));
    ++stores;
  }
  CHECK(stores == 12);

  std::string shard = scratch.read("stores/3_sharded/t/c/0/0/0/0");
  shard[shard.size() - 20] ^= 1;
  scratch.write("stores/3_sharded/t/c/0/0/0/0", shard);
  CHECK_THAT(refusal({scratch / "stores/3_sharded"}), Says("chunk t/c/0/0/0/0 is truncated or corrupt"));
}

TEST_CASE("an unwritten chunk holds the fill value, which is missing unless it is zero") {
  const Scratch scratch;
  const auto third_field = [&](const std::string& changes) {
    return field(named(open_dataset({write_byte_store(scratch, changes)}), "t"), {2});
  };
  CHECK(third_field("") == Values{missing, missing});
  CHECK(third_field(R"(, "fill_value": 0)") == Values{0, 0});
  CHECK(third_field(R"(, "fill_value": null, "dtype": "<f4")") == Values{missing, missing});
  CHECK_THROWS_WITH(third_field(R"(, "fill_value": null)"), Says("chunk t/2.0 is missing"));
}

TEST_CASE("a chunk may be in Fortran order") {
  const Scratch scratch;
  const std::string store = write_byte_store(scratch, R"(, "order": "F", "chunks": [2, 2])");
  scratch.write("s/t/0.0", "\1\2\3\4");
  CHECK(field(named(open_dataset({store}), "t"), {1}) == Values{2, 4});
}

TEST_CASE("bad Zarr metadata and chunks are refused") {
  const Scratch scratch;
  const auto with = [&](const std::string& changes) { return refusal({write_byte_store(scratch, changes)}); };
  CHECK_THAT(with(R"(, "chunks": [1, 0])"), Says("chunks that don't fit"));
  CHECK_THAT(with(R"(, "shape": [3, -2])"), Says("negative"));
  CHECK_THAT(with(R"(, "shape": [3, 2000000000000])"), Says("above the limit"));
  CHECK_THAT(with(R"(, "chunks": [100000, 100000])"), Says("a chunk of t claims"));
  CHECK_THAT(with(R"(, "chunks": [1, 3])"), Says("chunk t/0.0 is truncated or corrupt"));
  CHECK_THAT(with(R"(, "compressor": {"id": "blosc"})"), Says("chunk t/0.0 is truncated or corrupt"));
  CHECK_THAT(with(R"(, "compressor": {"id": "zfpy"})"), Says("t needs the codec 'zfpy'"));
  CHECK_THAT(with(R"(, "compressor": 7)"), Says("not valid Zarr metadata"));
  CHECK_THAT(with(",,"), Says(".zmetadata is not valid Zarr metadata"));
  scratch.write("s/.zmetadata", R"({"metadata": {"../t/.zarray": {}}})");
  CHECK_THAT(refusal({scratch / "s"}), Says("lies outside it"));
}
