#include "run/timer.hpp"

#include "rig.hpp"
#include "support/catch.hpp"

TEST_CASE("a timer reads the whole time, whatever part of it the pattern's group takes") {
  const Scratch scratch;
  const auto seconds = [&](const std::string& line, const std::string& pattern = "took ([0-9.]+)") {
    return ensign::read_timer(scratch.write("log", "took 1\n" + line + "\n"), pattern).value_or(-1);
  };
  CHECK(seconds("took 12.5 s on 4 nodes") == 12.5);
  CHECK(seconds("took 12.5.") == 12.5);
  CHECK(seconds("took 12.5, then 3") == 12.5);
  CHECK(seconds("took 1.25E+04") == 12500);
  CHECK(seconds("took 0.125D+05 seconds") == 12500);
  CHECK(seconds("took 1:02:03.5") == 3723.5);
  CHECK(seconds("took 3m20.5s") == 200.5);
  CHECK(seconds("took 1 h 2 min 3 s") == 3723);
  CHECK(seconds("took 2.5 minutes") == 150);
  CHECK(seconds("took 12.9", R"(took (\d+))") == 12.9);
  CHECK(seconds("took 125.5", R"(took.*([0-9.]+))") == 125.5);
  CHECK(seconds("took 1.25E+04 s", R"(([0-9.]+) s)") == 12500);
  CHECK(seconds("rank 1:12.5", R"(rank 1:([0-9.]+))") == 12.5);
  CHECK(seconds("took 12.5,4,ok", R"(took ([0-9.]+),)") == 12.5);
  CHECK(seconds("took ********", R"(took (\S+))") == -1);
  CHECK_THROWS_WITH(seconds("took 12,500.3"), Says("comma"));
}

TEST_CASE("a template keeps its bytes, and one whose placeholders cannot be read is refused") {
  const Rig rig;
  rig.configure_script("cp namelist out", "templates = ['namelist']");
  rig.write("namelist", "\xef\xbb\xbf! caf\xe9\r\nseed = {seed}\r\n");
  CHECK(rig.run(1)[0].reduced == "\xef\xbb\xbf! caf\xe9\r\nseed = 100\r\n");
  rig.write("namelist", std::string("\xff\xfe{\0s\0e\0e\0d\0}\0", 14));
  CHECK_THROWS_WITH(rig.run(1), Says("namelist") && Says("UTF-8"));
}
