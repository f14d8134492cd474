#include "features/reduce.hpp"

#include <cmath>
#include <map>

#include "consistency/admission.hpp"
#include "core/packing.hpp"
#include "io/open.hpp"
#include "store/pycect.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace ensign;

namespace {

// Three rows with edges at 90S, 30S, 30N and 90N, so their weights are 1/4, 1/2 and 1/4.
std::string small_run(const std::string& values, const std::string& latitudes = "-60, 0, 60") {
  return R"(netcdf run {
    dimensions: time = 2; lev = 2; lat = 3; lon = 2;
    variables:
      double time(time); time:units = "hours since 2000-01-01";
      double lev(lev); lev:units = "hPa";
      double lat(lat); lat:units = "degrees_north";
      double lon(lon); lon:units = "degrees_east";
      float t(time, lev, lat, lon); t:units = "K"; t:_FillValue = -9.f;
    data: time = 6, 12; lev = 500, 850; lon = 0, 180; lat = )" +
         latitudes + "; t = 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, " + values + "; }";
}

constexpr const char* plain_values = "1, 3, 10, 10, 6, 6,  20, 20, 20, 20, 20, 20";

Reduction reduced(const std::string& cdl, Selection selection = {}) {
  if (selection.set.empty()) selection.set = "means";
  const Scratch scratch;
  return reduce(runs_of(open_dataset({scratch.netcdf("run.nc", cdl)})).at(0), selection);
}

std::map<std::string, double> by_name(const Reduction& reduction) {
  std::map<std::string, double> values;
  for (const auto& feature : reduction.layout.features) {
    const double value = reduction.run.values[values.size()];
    values[feature.name] = value;
  }
  return values;
}

}  // namespace

TEST_CASE("a feature is the area-weighted mean, averaged over levels, at the last time") {
  const auto values = by_name(reduced(small_run(plain_values)));
  REQUIRE(values.size() == 1);
  CHECK(values.at("t") == Approx((7.0 + 20.0) / 2).epsilon(1e-14));
}

TEST_CASE("missing cells have no weight, and a level with none left is skipped") {
  CHECK(by_name(reduced(small_run("_, _, 10, 10, 4, 4,  _, _, _, _, _, _"))).at("t") ==
        Approx(8).epsilon(1e-14));
}

TEST_CASE("rich features add levels, bands, the spatial deviation and extremes") {
  const auto values = by_name(reduced(small_run(plain_values), {.set = "rich"}));
  CHECK(values.at("t 500 hPa") == Approx(7));
  CHECK(values.at("t 850 hPa") == Approx(20));
  CHECK(values.at("t 60S-30S") == Approx((2.0 + 20.0) / 2));
  CHECK(values.at("t 60N-90N") == Approx((6.0 + 20.0) / 2));
  CHECK(values.at("t deviation") == Approx(std::sqrt((36.0 + 16.0) / 8 + 9.0 / 2 + 1.0 / 4) / 2));
  CHECK(values.at("t minimum") == 1);
  CHECK(values.at("t maximum") == 20);
}

TEST_CASE("the tolerance rule's means are unweighted") {
  const auto values = by_name(reduced(small_run(plain_values), {.set = tolerance_features}));
  CHECK(values.at("t 500 hPa") == Approx(6));
  CHECK(values.at("t 500 hPa maximum") == 10);
}

TEST_CASE("output times are picked by index, date or all") {
  CHECK(by_name(reduced(small_run(plain_values), {.times = {"0"}})).at("t") == 0);
  CHECK(by_name(reduced(small_run(plain_values), {.times = {"2000-01-01T06"}})).at("t") == 0);
  CHECK(reduced(small_run(plain_values), {.times = {"all"}}).run.values.size() == 2);
  CHECK_THROWS_WITH(reduced(small_run(plain_values), {.times = {"2"}}), Says("no output at time 2"));
  CHECK_THROWS_WITH(reduced(small_run(plain_values), {.times = {"noon"}}), Says("not an output time"));
}

TEST_CASE("a grid is known again through float rounding, and told from a shifted one") {
  const auto layout = reduced(small_run(plain_values, "-60.1, 0, 60.1")).layout;
  CHECK(conform(reduced(small_run(plain_values, "-60.099998, 0, 60.099998")), layout, "ref").faults.empty());
  CHECK_THROWS_WITH(conform(reduced(small_run(plain_values, "-60.2, 0, 60.2")), layout, "ref"),
                    Says("another grid"));
  GridFingerprint bare = layout.fields.front().grid;
  bare.projections = {};
  CHECK_THAT(grid_difference(bare, layout.fields.front().grid), Says("has no latitudes and longitudes"));
}

TEST_CASE("a mask of the same size in another place is a fault") {
  const auto layout = reduced(small_run("_, 1, 1, 1, 1, 1,  1, 1, 1, 1, 1, 1")).layout;
  for (const char* moved : {"1, _, 1, 1, 1, 1,  1, 1, 1, 1, 1, 1", "1, 1, 1, 1, 1, 1,  _, 1, 1, 1, 1, 1"}) {
    CHECK(conform(reduced(small_run(moved)), layout, "ref").faults.size() == 1);
  }
}

TEST_CASE("checksums tell fields apart that have the same sums") {
  const Selection with_checksums{.checksums = true};
  const auto run = reduced(small_run("1, 1, 3, 1, 1, 1,  1, 1, 1, 1, 1, 1"), with_checksums).run;
  const auto swapped = reduced(small_run("1, 1, 1, 3, 1, 1,  1, 1, 1, 1, 1, 1"), with_checksums).run;
  CHECK(run.values[0] == Approx(swapped.values[0]).epsilon(1e-15));
  CHECK(run.checksums != swapped.checksums);
}

TEST_CASE("packed reductions come back whole") {
  const auto reduction = reduced(small_run(plain_values), {.set = "rich", .checksums = true});
  const auto back = unpacked<Reduction>(packed(reduction));
  CHECK(by_name(back) == by_name(reduction));
  CHECK(same_run(conform(back, reduction.layout, "itself"), reduction.run));
}

TEST_CASE("PyCECT's exclude lists are read, however they were saved") {
  const Scratch scratch;
  const VariableFilter filter =
      selection_for(with_exclude_lists(
                        {.exclude = {scratch.write("list.json",
                                                   "\xEF\xBB\xBF{\"ExcludedVar\":\r\n [\"PS\", \"T\"]}\r\n"),
                                     "pv_*"}}))
          .filter;
  CHECK_FALSE(filter.keeps("PS"));
  CHECK_FALSE(filter.keeps("pv_edge"));
  CHECK(filter.keeps("TS"));
  CHECK_THROWS_WITH(with_exclude_lists({.exclude = {scratch.write("bad.json", "[1]")}}), Says("bad.json"));
}
