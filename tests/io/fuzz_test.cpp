#include <filesystem>

#include "io/fuzz_target.hpp"
#include "support/catch.hpp"
#include "system/files.hpp"

TEST_CASE("the fuzzer's seeds and findings are read or refused") {
  int inputs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(PROJECT_DIRECTORY "/tests/io"
                                                                                 "/fuzz")) {
    INFO(entry.path());
    CHECK_NOTHROW(parse_untrusted(ensign::read_bytes(entry)));
    ++inputs;
  }
  CHECK(inputs > 0);
}
