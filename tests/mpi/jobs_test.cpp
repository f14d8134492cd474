#include <filesystem>

#include "mpi/launch.hpp"

namespace {

/// Runs of the example model at a toy size, named PREFIX1.nc, PREFIX2.nc...; @ in `flags` is that number.
void make_runs(const Scratch& scratch, const std::string& prefix, int count, const std::string& flags) {
  const std::string command =
      "seq {} | xargs -P 2 -I @ ensign-swm --truncation 10 --output-every 3 --out {}@.nc {}";
  REQUIRE(scratch.shell(fmt::format(fmt::runtime(command), count, prefix, flags)).status == 0);
}

/// The job's status, JSON and data in result.nc must be those of one process.
void check_same_on_ranks(const Scratch& scratch, const std::string& job) {
  const auto results = [&](const std::string& launcher) {
    const auto ran =
        scratch.shell(fmt::format("rm -f result.nc; {}ensign {} --json - > result.json", launcher, job));
    INFO(ran.err);
    REQUIRE(ran.status < 2);
    // Less the time of writing. The model's own dates are in 2000.
    const auto dumped =
        scratch.shell("ncdump -p 9,17 result.nc > dump && sed 's/20[2-9].-[-0-9T:]*Z//' result.json dump");
    REQUIRE(dumped.status == 0);
    return std::pair(ran.status, dumped.out);
  };
  const auto alone = results("");
  for (const int ranks : {1, 2, 3}) {
    CAPTURE(ranks);
    CHECK((results(on_ranks(ranks)) == alone));
  }
}

void check_one_message_on_ranks(const Scratch& scratch, const std::string& job, const std::string& culprit) {
  const auto ran = scratch.shell(fmt::format("rm -f result.nc; {}ensign {}", on_ranks(3), job));
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Says("ensign: error") && Says(culprit));
  CHECK(ran.err.find("ensign: error") == ran.err.rfind("ensign: error"));
  CHECK_FALSE(std::filesystem::exists(scratch / "result.nc"));
}

}  // namespace

TEST_CASE("summarize gives the same bits on any number of ranks") {
  NEEDS_MPI();
  const Scratch scratch;
  make_runs(scratch, "member", 5, "--seed @ --amplitude 1e-4");
  const std::string job = "summarize member*.nc --features rich -o result.nc";
  check_same_on_ranks(scratch, job);
  std::filesystem::resize_file(scratch / "member3.nc", 9000);
  check_one_message_on_ranks(scratch, job, "member3.nc");
}

TEST_CASE("score gives the same bits on any number of ranks") {
  NEEDS_MPI();
  const Scratch scratch;
  make_runs(scratch, "forecast", 4, "--start 2000-01-0@");
  REQUIRE(scratch.shell("ensign-swm --truncation 15 --hours 96 --output-every 3 --out truth.nc").status == 0);
  const std::string job =
      "score --forecast forecast*.nc --truth truth.nc --vars u,vo --regions global,nh --save-sums result.nc";
  check_same_on_ranks(scratch, job);
  std::filesystem::resize_file(scratch / "forecast2.nc", 9000);
  check_one_message_on_ranks(scratch, job, "forecast2.nc");
}

TEST_CASE("compare gives the same bits on any number of ranks") {
  NEEDS_MPI();
  const Scratch scratch;
  make_runs(scratch, "reference", 14, "--seed @ --amplitude 1e-4");
  make_runs(scratch, "candidate", 7, "--seed 10@ --amplitude 1e-4 --bug local");
  const std::string job =
      "compare --reference reference*.nc --candidate candidate*.nc --vars h,vo --maps result.nc";
  check_same_on_ranks(scratch, job);
  std::filesystem::resize_file(scratch / "candidate5.nc", 9000);
  check_one_message_on_ranks(scratch, job, "candidate5.nc");
}
