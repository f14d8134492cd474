#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "compute/parallel.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "io/netcdf_file.hpp"
#include "io/open.hpp"
#include "io/reading.hpp"

using namespace ensign;

namespace {

const std::vector<std::string> axis_names{"time", "lev", "lat", "lon"};

// A variable on time, level, latitude and longitude, in a random order, type and storage.
struct RandomVariable {
  std::string name;
  std::vector<std::size_t> order;
  std::string declaration;
  std::string data;
};

std::string random_storage(Random& random, const std::string& name, const std::vector<std::size_t>& shape) {
  std::string storage = random.below(3) == 0 ? name + ":_Endianness = \"big\";" : "";
  if (random.below(4) == 0) return storage;
  std::vector<std::string> chunk(shape.size());
  std::transform(shape.begin(), shape.end(), chunk.begin(),
                 [&](std::size_t length) { return std::to_string(1 + random.below(length)); });
  storage += fmt::format("{}:_ChunkSizes = {};", name, join(chunk, ", "));
  if (random.below(4) > 0) storage += name + ":_DeflateLevel = 1;";
  if (random.below(2) > 0) storage += name + ":_Shuffle = \"true\";";
  if (random.below(5) == 0) storage += name + ":_Fletcher32 = \"true\";";
  return storage;
}

RandomVariable random_variable(Random& random, int number, const std::vector<std::size_t>& lengths,
                               bool is_hdf5, bool has_records) {
  RandomVariable made{fmt::format("v{}", number), random.sample(4, 4)};
  if (has_records) std::iter_swap(made.order.begin(), std::find(made.order.begin(), made.order.end(), 0));
  std::vector<std::string> dimensions;
  std::vector<std::size_t> shape;
  for (const std::size_t axis : made.order) {
    dimensions.push_back(axis_names[axis]);
    shape.push_back(lengths[axis]);
  }
  const char* type = std::array{"float", "double", "short", "int", "byte", "float"}[random.below(6)];
  made.declaration =
      fmt::format("{} {}({}); {}:_FillValue = 99;", type, made.name, join(dimensions, ", "), made.name);
  if (is_hdf5) made.declaration += random_storage(random, made.name, shape);
  if (random.below(8) == 0) return made;  // never written
  std::vector<std::string> values(lengths[0] * lengths[1] * lengths[2] * lengths[3]);
  for (std::string& value : values) value = fmt::format("{}", static_cast<int>(random.below(200)) - 100);
  made.data = fmt::format("{} = {};", made.name, join(values, ", "));
  return made;
}

// One field by way of netCDF-C, a value at a time.
Values field_from_library(const Values& stored, const RandomVariable& variable,
                          const std::vector<std::size_t>& lengths, const Slice& slice) {
  Values values;
  for (std::size_t cell = 0; cell < lengths[2] * lengths[3]; ++cell) {
    const std::array place{slice.time, slice.level, cell / lengths[3], cell % lengths[3]};
    std::size_t at = 0;
    for (const std::size_t axis : variable.order) at = at * lengths[axis] + place[axis];
    values.push_back(stored[at] == 99 ? missing : stored[at]);
  }
  return values;
}

// Whole, in part and as floats.
bool reads_as(const Variable& variable, Slice slice, const Values& expected) {
  if (field(variable, slice) != expected) return false;
  Random random(slice.time * 7 + slice.level);
  slice.first_cell = random.below(expected.size());
  Values part(1 + random.below(expected.size() - slice.first_cell));
  std::vector<float> floats(part.size());
  variable.read(slice, part);
  if (variable.read_floats) variable.read_floats(slice, floats);
  part = without_nan(part);
  return std::equal(part.begin(), part.end(), &expected[slice.first_cell]) &&
         (!variable.read_floats || without_nan({floats.begin(), floats.end()}) == part);
}

std::string small_file(const Scratch& scratch, const std::string& name, const std::string& kind,
                       int hour = 0) {
  return scratch.netcdf(name,
                        cdl("time = UNLIMITED; x = 3;",
                            "double time(time); time:units = \"hours since 2020-01-01\"; float t(time, x);",
                            fmt::format("time = {}; t = 1, 2, 3;", hour)),
                        kind);
}

using NamedLengths = std::vector<std::pair<std::string, std::size_t>>;

// For a variable too large to spell out in CDL.
Variable stored_variable(const Scratch& scratch, NetcdfFile::Layout layout, NetcdfType type,
                         const NamedLengths& dimensions, const Values& values) {
  const NetcdfFile file = NetcdfFile::create(scratch / "x.nc", layout);
  std::vector<std::string> names;
  for (const auto& [name, length] : dimensions) {
    file.add_dimension(name, length);
    names.push_back(name);
  }
  file.add_variable("theta", type, names).write(values);
  file.close();
  return named(open_dataset({scratch / "x.nc"}), "theta");
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

}  // namespace

TEST_CASE("every layout and filter reads as it does through netCDF-C") {
  const Scratch scratch;
  Random random(4);
  int round = 0;
  for (const std::string kind : {"nc3", "nc6", "nc5", "nc3", "nc4", "nc4", "nc7", "nc4"}) {
    const bool has_records = ++round % 2 == 1;
    const std::vector<std::size_t> lengths{1 + random.below(4), 1 + random.below(4), 2 + random.below(3),
                                           2 + random.below(5)};
    std::vector<RandomVariable> variables;
    std::string declarations = "double lat(lat); double lon(lon); double time(time);";
    std::string data;
    for (const std::size_t axis : {0, 2, 3})
      data += fmt::format("{} = {};", axis_names[axis],
                          std::string("0, 1, 2, 3, 4, 5").substr(0, 3 * lengths[axis] - 2));
    for (int number = 0; number < 25; ++number) {
      variables.push_back(
          random_variable(random, number, lengths, kind == "nc4" || kind == "nc7", has_records));
      declarations += variables.back().declaration;
      data += variables.back().data;
    }
    const std::string dimensions = fmt::format("time = {}; lev = {}; lat = {}; lon = {};",
                                               has_records ? "UNLIMITED" : std::to_string(lengths[0]),
                                               lengths[1], lengths[2], lengths[3]);
    const std::string path =
        scratch.netcdf(fmt::format("{}.nc", round), cdl(dimensions, declarations, data), kind);
    const Dataset dataset = open_dataset({path});
    const NetcdfFile library = NetcdfFile::open(path);
    for (const RandomVariable& variable : variables) {
      INFO(kind << " " << dimensions << " " << variable.declaration);
      const Values stored = library.variable(variable.name).read();
      const Variable ours = named(dataset, variable.name);
      std::vector<int> agrees(lengths[0] * lengths[1]);
      parallel_for(agrees.size(), [&](std::size_t at) {
        const Slice slice{at / lengths[1], at % lengths[1]};
        agrees[at] = reads_as(ours, slice, field_from_library(stored, variable, lengths, slice)) ? 1 : 0;
      });
      REQUIRE(agrees == std::vector<int>(agrees.size(), 1));
    }
  }
}

TEST_CASE("a lone record variable of odd size has no padding") {
  const Scratch scratch;
  const std::string path = scratch.netcdf(
      "x.nc", cdl("time = UNLIMITED; x = 3;", "short t(time, x);", "t = 1, 2, 3, 4, 5, 6;"), "nc3");
  CHECK(field(named(open_dataset({path}), "t"), {1}) == Values{4, 5, 6});
  CHECK(named(open_dataset({path}), "t").reads_parts);
}

TEST_CASE("a field that is read in pieces keeps its order, and a lone missing value in any of them") {
  const Scratch scratch;
  constexpr std::size_t rows = 251;
  constexpr std::size_t columns = 401;
  const auto layout = GENERATE(NetcdfFile::Layout::classic, NetcdfFile::Layout::netcdf4);
  const auto gap = GENERATE(std::size_t{0}, 81 * columns, rows * columns - 1);
  Values values(rows * columns);
  std::iota(values.begin(), values.end(), 0);
  values[gap] = 9.9692099683868690e+36;  // netCDF's default fill
  const Variable t =
      stored_variable(scratch, layout, NetcdfType::float32, {{"lat", rows}, {"lon", columns}}, values);
  REQUIRE(t.reads_parts);
  values[gap] = missing;
  std::vector<float> floats(values.size());
  t.read_floats({}, floats);
  CHECK((without_nan({floats.begin(), floats.end()}) == values));
  CHECK(reads_as(t, {}, values));
}

TEST_CASE("levels last are read in blocks where they exceed the cache's share") {
  const Scratch scratch;
  constexpr std::size_t cells = 70'000;
  constexpr std::size_t levels = 61;
  Values values(cells * levels);
  std::iota(values.begin(), values.end(), 0);
  const Variable theta = stored_variable(scratch, NetcdfFile::Layout::classic, NetcdfType::float64,
                                         {{"nCells", cells}, {"nVertLevels", levels}}, values);
  CHECK_FALSE(theta.reads_parts);
  for (const std::size_t level : {0, 30, 31, 60}) {
    Values expected(cells);
    for (std::size_t cell = 0; cell < cells; ++cell)
      expected[cell] = static_cast<double>(cell * levels + level);
    CHECK((field(theta, {0, level}) == expected));
  }
}

TEST_CASE("a file cut at any length is refused") {
  const Scratch scratch;
  for (const std::string kind : {"nc3", "nc6", "nc5", "nc4"}) {
    small_file(scratch, "whole.nc", kind);
    const std::string bytes = scratch.read("whole.nc");
    for (std::size_t cut = 1; cut < bytes.size() - 8; cut += kind == "nc4" ? 997 : 7) {
      INFO(kind << " less " << cut);
      const std::string path = scratch.write("cut.nc", bytes.substr(0, bytes.size() - cut));
      REQUIRE_THAT(refusal({path}), Says("cut.nc: it is truncated") && Says("again"));
      REQUIRE_THROWS_WITH(NetcdfFile::open(path), Says("truncated"));
    }
  }
}

TEST_CASE("a damaged chunk is refused") {
  const Scratch scratch;
  scratch.netcdf("x.nc", cdl("x = 4;", "float t(x); t:_DeflateLevel = 1;", "t = 1, 2, 3, 4;"));
  std::string bytes = scratch.read("x.nc");
  bytes[bytes.rfind("\x78\x01") + 6] ^= 0x10;
  CHECK_THAT(refusal({scratch.write("x.nc", bytes)}), Says("a chunk of t does not decompress"));
}

TEST_CASE("what is not data is named for what it is") {
  const Scratch scratch;
  const auto with = [&](const std::string& bytes) { return refusal({scratch.write("x.nc", bytes)}); };
  CHECK_THAT(with("\n<!DOCTYPE html><title>403</title>"),
             Says("x.nc: it is an HTML page") && Says("download it again"));
  CHECK_THAT(with("PK\x03\x04 data_0.nc"), Says("zip archive") && Says("Unzip"));
  CHECK_THAT(with("\x1f\x8b\x08"), Says("gunzip"));
  CHECK_THAT(with("version https://git-lfs.github.com/spec/v1"), Says("git lfs pull"));
  CHECK_THAT(with(""), Says("empty"));
  CHECK_THAT(with("1,2,3"), Says("neither NetCDF nor GRIB"));
  CHECK_THAT(refusal({scratch / "absent.nc"}), Says("absent.nc: cannot be read"));
  CHECK_THAT(refusal({scratch / "*.grib"}), Says("no file matches"));
  scratch.write("logs/run.log", "done");
  CHECK_THAT(refusal({scratch / "logs"}), Says("holds no NetCDF or GRIB file"));
  CHECK_THAT(refusal({scratch.netcdf("e.nc", cdl("time = UNLIMITED; x = 2;", "float t(time, x);", ""))}),
             Says("t is empty"));
}

TEST_CASE("an absurd size is refused before anything is allocated") {
  const Scratch scratch;
  CHECK_THAT(
      refusal({scratch.netcdf("x.nc", cdl("lat = 2000000; lon = 2000000;", "float t(lat, lon);", ""))}),
      Says("above the limit"));
  CHECK_THAT(refusal({scratch.netcdf("x.nc", cdl("time = 2000000000; x = 2;", "float t(time, x);", ""))}),
             Says("above the limit"));
}

TEST_CASE("many files hold few descriptors, and one that changes is noticed") {
  const Scratch scratch;
  std::vector<Variable> variables;
  const std::ptrdiff_t before = open_descriptors();
  for (const std::string kind : {"nc3", "nc4"}) {
    small_file(scratch, "x.nc", kind);
    const std::string bytes = scratch.read("x.nc");
    for (int copy = 0; copy < 200; ++copy)
      variables.push_back(named(open_dataset({scratch.write(kind + std::to_string(copy), bytes)}), "t"));
  }
  CHECK(std::all_of(variables.begin(), variables.end(), [](const Variable& t) {
    return field(t) == Values{1, 2, 3};
  }));
  CHECK(open_descriptors() - before <= 128);
  scratch.write("nc30", "CDF");
  CHECK_THROWS_WITH(field(variables.front()), Says("changed or removed"));
  variables.clear();
  CHECK(open_descriptors() == before);
}

TEST_CASE("our own files appear whole, and as ncdump reads them") {
  const Scratch scratch;
  {
    const NetcdfFile file = NetcdfFile::create(scratch / "x.nc");
    file.set("version", 2);
    const NetcdfGroup group = file.add_group("g");
    group.add_dimension("n", 2);
    group.add_variable("names", NetcdfType::string, {"n"}).write_strings({"a b", "c"});
    group.add_variable("seeds", NetcdfType::uint64, {"n"}).write(std::vector<std::uint64_t>{1, UINT64_MAX});
    CHECK_FALSE(std::filesystem::exists(scratch / "x.nc"));
    file.close();
  }
  CHECK_THAT(scratch.shell("ncdump x.nc").out, Says(":version = 2 ;") && Says(R"(names = "a b", "c")") &&
                                                   Says("seeds = 1, 18446744073709551615"));
  NetcdfFile::create(scratch / "abandoned.nc").add_dimension("n", 1);
  CHECK(scratch.shell("ls -A | grep -v std").out == "x.nc\n");
  CHECK_THROWS_WITH(NetcdfFile::open(scratch / "x.nc").variable("absent"),
                    Says("x.nc: has no variable 'absent'"));
}
