
#include "gate/project.hpp"

TEST_CASE("PlaSim's fp32 builds pass, and a missed block of cells is caught and placed") {
  const Project project;
  SKIP_UNLESS(project.shell("command -v gfortran").status == 0, "needs gfortran");
  const auto ran = project.shell("'" PROJECT_DIRECTORY "/examples/plasim/gate' '" BUILD_DIRECTORY
                                 "/plasim-short' --short");
  INFO(ran.out << ran.err);
  REQUIRE(ran.status == 0);
  const auto answer = project.ensign("verify --frozen --build canary '" BUILD_DIRECTORY "/plasim-short'");
  const auto& location = answer.build("canary")["location"];
  CHECK(location["latitude"].get<double>() == Approx(38.8).margin(7));
  CHECK(location["longitude"].get<double>() == Approx(165.9).margin(16));
}
