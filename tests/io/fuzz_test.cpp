#include <filesystem>

#include "core/files.hpp"
#include "io/fuzz_target.hpp"
#include "support/catch.hpp"

TEST_CASE("the fuzzer's seeds and findings are read or refused") {
  int inputs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(IO_TEST_SOURCE "/fuzz")) {
    INFO(entry.path());
    CHECK_NOTHROW(parse_untrusted(ensign::read_bytes(entry)));
    ++inputs;
  }
  CHECK(inputs > 0);
}
