#include "consistency/reference.hpp"

#include <set>

#include "gate/project.hpp"
#include "gate/seeds.hpp"
#include "store/reference_file.hpp"

TEST_CASE("seeds are positive, distinct, and never taken ones") {
  const auto first = ensign::draw_seeds(1, "reference", 2000);
  auto both = ensign::draw_seeds(1, "reference", 2000, first);
  both.insert(both.end(), first.begin(), first.end());
  const std::set seeds(both.begin(), both.end());
  CHECK(seeds.size() == 4000);
  CHECK(*seeds.begin() > 0);
}

TEST_CASE("a changed model never replaces or joins the reference, until it is accepted") {
  const Project project;
  project.configure();
  CHECK(project.ensign("reference").json["members_run"] == 12);
  const auto baseline = project.read("reference.nc");

  project.commit("change=shift=30");
  CHECK(project.ensign("reference").json["members_run"] == 0);
  CHECK_THAT(project.ensign("reference --members 14").message(), Says("has changed since"));
  CHECK(project.ensign("verify").status == 1);
  CHECK(project.read("reference.nc") == baseline);

  CHECK(project.ensign("reference --accept 'warmer by design'").json["members_run"] == 12);
  CHECK_THAT(ensign::read_reference(project / "reference.nc").history.at(1), Says("warmer by design"));
  CHECK(project.ensign("verify --frozen").build("cpu")["finding"] == "identical");
}

TEST_CASE("a grown reference equals one made at that size") {
  const Project grown;
  grown.configure();
  grown.ensign("reference --members 4");
  const auto answer = grown.ensign("reference --members 6");
  CHECK(answer.json["members_run"] == 2);
  CHECK(answer.json["members_reused"] == 4);
  const Project direct;
  direct.configure();
  CHECK(direct.ensign("reference --members 6").json["features"] == answer.json["features"]);
}

TEST_CASE("a changed amplitude, initial state or output time is an error") {
  const Project project;
  project.write("state.nc", "first");
  const std::string state = "\ninitial_state = \"state.nc\"";
  project.configure("", "amplitude = 0.1" + state);
  REQUIRE(project.ensign("reference").status == 0);
  project.commit("change=hours=9");
  CHECK_THAT(project.ensign("verify").message(), Says("output time"));
  project.commit("");
  project.write("state.nc", "second");
  CHECK_THAT(project.ensign("verify").message(), Says("another initial state"));
  project.configure("", "amplitude = 0.2" + state);
  CHECK_THAT(project.ensign("verify").message(), Says("amplitude"));
}

TEST_CASE("a reference that ignores its seed, crashes or is missing under --frozen is an error") {
  const Project project;
  project.configure();
  CHECK_THAT(project.ensign("verify --frozen").message(), Says("--frozen"));
  project.commit("change=seed=1");
  CHECK_THAT(project.ensign("verify").message(), Says("had no effect"));
  project.commit("echo out of memory; exit 3");
  const auto crashed = project.ensign("verify");
  CHECK(crashed.status == 2);
  CHECK_THAT(crashed.message(), Says("out of memory"));
  CHECK(project.shell("test -e reference.nc").status != 0);
}
