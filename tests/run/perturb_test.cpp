#include "run/perturb.hpp"

#include <cmath>
#include <numeric>

#include "io/netcdf_file.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

constexpr const char* state_cdl = R"(netcdf state {
dimensions: time = UNLIMITED; x = 6;
variables:
  double x(x); double t(time, x); double q(x); double zero(x); int mask(x);
  float f(x); f:_FillValue = -999.f; f:missing_value = 1e20;
  short p(x); p:scale_factor = 0.01; p:add_offset = 280.; p:_FillValue = -32767s;
  byte b(x); b:scale_factor = 1.; b:_Unsigned = "true";
  :title = "kept";
data:
  x = 0, 1, 2, 3, 4, 5; t = 1, 1, 1, 1, 1, _; q = 1, 1, 1, 1, 1, 1; zero = 0, 0, 0, 0, 0, 0; mask = 1, 1, 1, 1, 1, 1;
  f = 280, -999, 1e20, NaN, Infinity, 300; p = 0, 32767, -32766, _, 100, 200; b = -56, -56, -56, -56, 127, -1;
})";

std::vector<double> stored(const std::string& file, const char* name) {
  return NetcdfFile::open(file).variable(name).read();
}

/// SplitMix64 as docs/running.md states it, written out again.
std::vector<double> documented_draws(std::uint64_t state, const std::string& name, std::size_t count) {
  const auto next = [&] {
    std::uint64_t z = state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  };
  for (const char letter : name) state = next() ^ static_cast<unsigned char>(letter);
  std::vector<double> draws(count);
  for (double& draw : draws) draw = std::ldexp(static_cast<double>(next() >> 11U), -52) - 1;
  return draws;
}

}  // namespace

TEST_CASE("a perturbation follows the documented formula and touches nothing else") {
  const Scratch scratch;
  const std::string in = scratch.netcdf("in.nc", state_cdl, GENERATE("classic", "nc4"));
  const std::string out = scratch / "out.nc";
  scratch.shell("chmod a-w in.nc");
  const auto done = write_perturbed(in, out, {7, 1e-3, {"f", "t", "p"}});
  CHECK(done[0].valid == 2);
  CHECK(done[1].changed == 5);

  for (std::size_t at = 0; at < 5; ++at)
    CHECK(stored(out, "t")[at] == 1 + 1e-3 * documented_draws(7, "t", 5)[at]);
  CHECK(stored(out, "t")[5] == stored(in, "t")[5]);
  const auto floats = stored(out, "f");
  CHECK(floats[5] == static_cast<float>(300 * (1 + 1e-3 * documented_draws(7, "f", 6)[5])));
  CHECK((floats[1] == -999 && floats[2] == 1e20F && std::isnan(floats[3]) && std::isinf(floats[4])));
  const auto packed = stored(out, "p");
  CHECK(packed[4] == std::round((281 * (1 + 1e-3 * documented_draws(7, "p", 6)[4]) - 280) / 0.01));
  CHECK((packed[1] > 32700 && packed[2] < -32700 && packed[2] != -32767 && packed[3] == -32767));
  CHECK(scratch.shell("ncdump -n a -v x,q,mask,b out.nc").out ==
        scratch.shell("ncdump -n a -v x,q,mask,b in.nc").out);
}

TEST_CASE("unsigned bytes in a signed type stay near their values") {
  const Scratch scratch;
  write_perturbed(scratch.netcdf("in.nc", state_cdl, "classic"), scratch / "out.nc", {1, 0.05, {"b"}});
  const auto draws = documented_draws(1, "b", 6);
  for (std::size_t at = 0; at < 4; ++at)
    CHECK(stored(scratch / "out.nc", "b")[at] + 256 == std::round(200 * (1 + 0.05 * draws[at])));
}

TEST_CASE("a field larger than one read is perturbed in storage order") {
  const Scratch scratch;
  constexpr std::size_t count = std::size_t{3} * 1500 * 1000;
  const NetcdfFile file = NetcdfFile::create(scratch / "in.nc");
  file.add_dimension("z", 3);
  file.add_dimension("y", 1500);
  file.add_dimension("x", 1000);
  file.add_variable("t", NetcdfType::float32, {"z", "y", "x"}).write(std::vector<float>(count, 1));
  file.close();
  write_perturbed(scratch / "in.nc", scratch / "out.nc", {3, 0.5, {"t"}});
  const auto values = stored(scratch / "out.nc", "t");
  const auto draws = documented_draws(3, "t", count);
  for (std::size_t at = count - 1; at < count; at -= 99'991)
    CHECK(values[at] == static_cast<float>(1 + 0.5 * draws[at]));
}

TEST_CASE("a perturbation that cannot work says why, and writes nothing") {
  const Rig rig;
  rig.netcdf("in.nc", state_cdl, "classic");
  rig.shell("head -c -20 in.nc > cut.nc");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"in.nc --seed 1 --amplitude 1e-14 --vars t,f", "no effect on 'f'"},
      {"in.nc --seed 1 --amplitude 1e-7 --vars p", "packed"},
      {"in.nc --seed 1 --amplitude 0 --vars t", "no effect"},
      {"in.nc --seed 1 --amplitude 0.1 --vars zero", "zero"},
      {"in.nc --seed 1 --amplitude 0.1 --vars mask", "integers"},
      {"in.nc --seed 1 --amplitude 0.1 --vars x", "coordinate"},
      {"in.nc --seed 1 --amplitude 0.1 --vars T", "Did you mean 't'"},
      {"in.nc --seed 0 --amplitude 0.1 --vars t", "seed"},
      {"in.nc --seed 2147483648 --amplitude 0.1 --vars t", "seed"},
      {"cut.nc --seed 1 --amplitude 0.1 --vars t", "cut.nc"}};
  for (const auto& [arguments, words] : cases) {
    const auto ran = rig.shell("ensign perturb -o out.nc " + arguments);
    CHECK(ran.status == 2);
    CHECK_THAT(ran.out + ran.err, Says(words));
    CHECK_FALSE(rig.has("out.nc"));
  }
  CHECK_THROWS_WITH(write_perturbed(rig / "in.nc", rig / "./in.nc", {1, 0.1, {"t"}}), Says("it is an input"));
}

TEST_CASE("each member gets the copy that the perturb command writes") {
  const Rig rig;
  const std::string before = rig.read(rig.netcdf("state.nc", state_cdl, "classic"));
  rig.configure(
      "command = ['cp', '{initial_state}', 'out']\nlink = [{ from = 'state.nc', to = 'in/init.nc' }]", "",
      "initial_state = 'state.nc'\nperturb = ['t']");
  Batch batch = Rig::batch(2);
  batch.members[0].amplitude = 0;
  const auto outcomes = rig.run(batch);
  REQUIRE(rig.shell("ensign perturb state.nc -o one.nc --seed 101 --amplitude 1e-4 --vars t").status == 0);
  CHECK(outcomes[0].reduced == before);
  CHECK(outcomes[1].reduced == rig.read("one.nc"));
  CHECK(rig.read("ensign-work/m/test/member-1/in/init.nc") == rig.read("one.nc"));
  CHECK(rig.read("one.nc") != before);
  CHECK(rig.read("state.nc") == before);
}
