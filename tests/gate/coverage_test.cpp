#include <cmath>

// Every variable that varies among the members is tested, unless the user leaves it out.
#include "core/random.hpp"
#include "gate/project.hpp"

namespace {

/// A run with a stream of means stamped mid-interval, and one of instants with scalars beside them.
struct Streams {
  double rain = 3;
  double energy = 2.6e9;
  double second_energy = 2.6e9;  // in a later file
  double reference_pressure = 1e5;
  int iterations = 50;
  int ranks = 4;
  std::string first_rain = "_";  // a diagnostic is often unset at the start

  void write(const Scratch& scratch, const std::string& name, int seed) const {
    ensign::Random random(seed);
    const auto noisy = [&](double value) {
      return std::isnan(value) ? "NaN" : fmt::format("{:.17e}", value * (1 + 1e-5 * random.normal()));
    };
    const auto file = [&](const std::string& tape, const std::string& times, const std::string& variables,
                          const std::string& data) {
      scratch.netcdf(fmt::format("{}{}/{}.nc", name, seed, tape),
                     fmt::format(R"(netcdf run {{ dimensions: time = UNLIMITED; lat = 1; lon = 2; variables:
        double time(time); time:units = "days since 2001-01-01"; double lat(lat); lat:units = "degrees_north";
        double lon(lon); lon:units = "degrees_east"; {} data: time = {}; lat = 0; lon = 0, 180; {} }})",
                                 variables, times, data),
                     "classic");
    };
    file("h0a", "0, 1.5", "double rain(time, lat, lon);",
         fmt::format("rain = {0}, {0}, {1}, {2};", first_rain, noisy(rain), noisy(rain)));
    file("h0i.1", "1",
         "double t(time, lat, lon); double energy; double p0; double crs; int iterations; int ranks; int "
         "seed;",
         fmt::format("t = 280, {}; energy = {}; p0 = {}; iterations = {}; ranks = {}; seed = {};", noisy(280),
                     noisy(energy), reference_pressure, iterations + random.below(5), ranks, seed));
    file("h0i.2", "2", "double t(time, lat, lon); double energy;",
         fmt::format("t = 280, {}; energy = {};", noisy(280), noisy(second_energy)));
  }
};

struct StreamEnsemble : Project {
  StreamEnsemble() {
    for (int seed = 10; seed < 22; ++seed) Streams().write(*this, "member", seed);
  }

  [[nodiscard]] Answer judge(const Streams& model, const std::string& options = "") const {
    for (int seed = 1000; seed < 1003; ++seed) model.write(*this, "run", seed);
    return ensign("test -r reference.nc run* " + options);
  }
};

}  // namespace

TEST_CASE_METHOD(StreamEnsemble, "streams with their own times, scalars and counters are all tested") {
  REQUIRE(ensign("summarize member* -o reference.nc").status == 0);
  const auto sound = judge({.ranks = 64});
  CHECK(sound.status == 0);
  // rain, t, energy, energy#2, p0 and iterations
  CHECK_THAT(sound.json["summary"].get<std::string>(), Says("covers 6 variables at 4 output times"));
  CHECK(judge({.rain = 6}).json["variables"][0]["name"] == "rain");
  CHECK(judge({.rain = 6}, "--time last").status == 1);
  for (const Streams& broken :
       {Streams{.rain = 6}, Streams{.energy = NAN}, Streams{.energy = 2.7e9}, Streams{.second_energy = NAN},
        Streams{.reference_pressure = 9e4}, Streams{.iterations = 500}, Streams{.first_rain = "Infinity"}}) {
    CHECK(judge(broken).status == 1);
  }
}

TEST_CASE_METHOD(StreamEnsemble, "what the user leaves out through time or exclude is named") {
  REQUIRE(ensign("summarize member* --time 2001-01-03 --exclude energy,enegry -o reference.nc")
              .json["coverage"]["unmatched_excludes"] == nlohmann::json{"enegry"});
  const auto answer = judge({.rain = 6, .energy = NAN});
  CHECK(answer.status == 0);
  CHECK(answer.json["coverage"]["not_in_reference"].empty());
  CHECK_THAT(answer.json["coverage"]["excluded"].dump(), Says("rain") && Says("energy"));
}

TEST_CASE("a reference that lacks a variable serves, and the verdict says so") {
  const Project project;
  project.configure();
  project.commit("change=without=V");
  REQUIRE(project.ensign("reference").status == 0);
  project.commit("");
  const auto answer = project.ensign("verify");
  CHECK(answer.status == 0);
  CHECK_THAT(answer.json["summary"].get<std::string>(), Says("The reference lacks V"));
  CHECK(project.ensign("reference --members 13").status == 0);
}

TEST_CASE("a member with NaN at an untested time is refused, first or not") {
  const Project project;
  project.write_runs("member", 1, 5);
  project.write_runs("spoiled", 9, 1, "poison=nan poison_until=3");
  for (const char* runs : {"spoiled1.nc member*.nc", "member*.nc spoiled1.nc"}) {
    CHECK(project.ensign(fmt::format("summarize {} --time last -o reference.nc", runs))
              .message()
              .starts_with("spoiled1.nc: U has 1 NaN"));
  }
}
