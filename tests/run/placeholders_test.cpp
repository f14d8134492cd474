#include "run/placeholders.hpp"

#include <cmath>

#include "core/random.hpp"
#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("only {identifier} is a placeholder") {
  const Placeholders known{{{"seed", "7"}, {"dir", "{seed}"}}};
  const auto fill = [&](const char* text) { return known.fill(text, "here"); };
  CHECK(fill("-s{seed}/{seed}") == "-s7/7");
  CHECK(fill("{dir}") == "{seed}");
  CHECK(fill("{{seed}} {{other}} {{{seed}}}") == "{seed} {other} {{seed}}");
  CHECK(fill(R"({"a": {"seed": {seed}}})") == R"({"a": {"seed": 7}})");
  for (const char* text :
       {"${seed} ${HOME:-x}", "{} {1} {a,b} { seed } {seed", "{key:value} {seed: 1}", "}{"}) {
    CHECK(fill(text) == text);
  }
  CHECK_THROWS_WITH(fill("{sede}"), Says("here: {sede} is not a placeholder") && Says("Did you mean 'seed'"));
  CHECK_THROWS_WITH(fill("{seed:03d}"), Says("takes no format"));
  CHECK_THROWS_WITH(fill("{start}"), Says("only forecasts"));
}

TEST_CASE("a start is written in any format") {
  const Placeholders known{.start = DateTime{2024, 3, 1, 6, 5, 9}};
  CHECK(known.fill("{start}", "") == "2024-03-01T06:05:09Z");
  CHECK(known.fill("{start:%Y%m%d%H} {start:%y %j %F_%T %M:%S%%}", "") ==
        "2024030106 24 061 2024-03-01_06:05:09 05:09%");
  CHECK_THROWS_WITH(known.fill("{start:%Q}", ""), Says("%Q"));
}

TEST_CASE("an amplitude reads back exactly, and has a decimal point") {
  CHECK(format_real(1e-14) == "1.0e-14");
  CHECK(format_real(1e-4) == "0.0001");
  CHECK(format_real(0) == "0.0");
  Random random(1);
  for (int exponent = -60; exponent < 5; ++exponent) {
    const double value = std::ldexp(1.5 + random.symmetric() / 2, exponent);
    CHECK(std::stod(format_real(value)) == value);
  }
}
