#include "core/time.hpp"

#include "core/random.hpp"
#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("Gregorian dates agree with the standard library's") {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const std::chrono::days days(static_cast<int>(random.below(2'000'000)) - 1'000'000);
    const std::chrono::year_month_day peer{std::chrono::sys_days(days)};
    const DateTime expected{int{peer.year()}, static_cast<int>(unsigned{peer.month()}),
                            static_cast<int>(unsigned{peer.day()})};
    REQUIRE(advance({}, days) == expected);
    REQUIRE(elapsed({}, expected) == days);
  }
}

TEST_CASE("each CF calendar has its own February and its own year") {
  const auto days_in = [](int year, const char* name) {
    return elapsed({year}, {year + 1}, parse_calendar(name).value_or(Calendar::day360)) /
           std::chrono::days(1);
  };
  CHECK(days_in(2000, "gregorian") == 366);
  CHECK(days_in(1900, "standard") == 365);
  CHECK(days_in(1900, "julian") == 366);
  CHECK(days_in(2000, "365_day") == 365);
  CHECK(days_in(2001, "all_leap") == 366);
  CHECK(days_in(2000, "360_day") == 360);
  CHECK(days_in(1582, "standard") == 355);
  CHECK(advance({1582, 10, 4}, std::chrono::days(1), Calendar::standard) == DateTime{1582, 10, 15});
  CHECK(advance({2001, 2, 29}, std::chrono::days(1), Calendar::day360) == DateTime{2001, 2, 30});
  // The NCEP reanalysis begins at this many "hours since 1-1-1".
  CHECK(advance({1, 1, 1}, std::chrono::hours(17067072), Calendar::standard) == DateTime{1948, 1, 1});
}

TEST_CASE("times are read as people and models write them") {
  for (const char* text :
       {"2025-12-01T06", "2025-12-01 06:00:00Z", "2025-12-01_06:00:00", "2025-12-1 6:0:0.0", "2025120106",
        "2025-12-01T07:30+01:30", "2025-12-01 00:00:00 -6:00", " 2025-12-01 06:00 UTC"}) {
    INFO(text);
    CHECK(parse_time(text) == DateTime{2025, 12, 1, 6});
  }
  for (const char* text :
       {"", "2025", "2025-13-01", "2025-04-31", "2025-12-01T25", "2025-12-01 noon", "2025-12-01T06:"}) {
    INFO(text);
    CHECK_FALSE(parse_time(text));
  }
  CHECK(parse_time("2025-02-30"));
  CHECK_FALSE(parse_time("2025-02-30", Calendar::standard));
  CHECK(format_time({1, 2, 3, 4, 5, 6}) == "0001-02-03T04:05:06Z");
}

TEST_CASE("a duration needs its unit") {
  CHECK(parse_duration("1.5d") == std::chrono::hours(36));
  CHECK(parse_duration("30 min") == Duration(1800));
  CHECK_FALSE(parse_duration("6"));
  CHECK_FALSE(parse_duration("h"));
  CHECK_FALSE(parse_duration("1e300h"));
  CHECK(format_duration(Duration(5400)) == "90min");
  CHECK(format_duration(std::chrono::days(5)) == "120h");
}
