#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "io/cf/interpret.hpp"
#include "io/zarr/disk_cache.hpp"
#include "io/zarr/http_store.hpp"
#include "io/zarr/zarr_file.hpp"
#include "io/zarr_stores.hpp"

using namespace ensign;

namespace {

// serve_store.py on a scratch directory, for as long as this lives.
class Loopback {
 public:
  explicit Loopback(const Scratch& scratch, const std::string& certificate = "") : scratch_(scratch) {
    mkfifo((scratch / "port").c_str(), 0600);
    input_ = popen(("cd '" + scratch / "" +
                    "' && exec >port python3 '" PROJECT_DIRECTORY "/tests/io"
                    "/serve_store.py' " +
                    certificate)
                       .c_str(),
                   "we");
    std::string port;
    if (!(std::ifstream(scratch / "port") >> port)) throw std::runtime_error("the server did not start");
    address = (certificate.empty() ? "http://127.0.0.1:" : "https://127.0.0.1:") + port + "/";
    settings.cache_directory = scratch / "cache";
  }
  Loopback(const Loopback&) = delete;
  Loopback& operator=(const Loopback&) = delete;
  ~Loopback() { pclose(input_); }

  [[nodiscard]] Variable open(const std::string& path) const {
    return interpret(open_zarr(http_store(address + path, settings))).pieces.at(0).variable;
  }
  /// The requests for chunks of t since the last call.
  [[nodiscard]] std::string chunk_requests() const {
    return scratch_.shell("grep '/t/[0-9c]' requests.log; : >requests.log").out;
  }

  std::string address;
  HttpSettings settings{.retries = 2, .first_pause = std::chrono::milliseconds(1)};

 private:
  const Scratch& scratch_;
  FILE* input_;
};

}  // namespace

TEST_CASE("only the chunks that are needed are fetched, and only once") {
  const Scratch scratch;
  write_byte_store(scratch);
  const Loopback server(scratch);
  CHECK(field(server.open("sound/s"), {1}) == Values{3, 4});
  CHECK(server.chunk_requests() == "s/t/1.0 \n");
  CHECK(field(server.open("sound/s/"), {1}) == Values{3, 4});
  CHECK(server.chunk_requests().empty());
  CHECK(field(server.open("sound/s"), {2}) == Values{missing, missing});

  scratch.shell("for entry in cache/*/*/*; do printf '\\7' | dd of=$entry conv=notrunc; done");
  CHECK(field(server.open("sound/s"), {1}) == Values{3, 4});

  write_byte_store(scratch);
  scratch.write("s/t/1.0", "\5\6");
  CHECK(field(server.open("sound/s"), {1}) == Values{5, 6});
}

TEST_CASE("passing faults are retried, and lasting ones are refused and never cached") {
  const Scratch scratch;
  write_byte_store(scratch);
  Loopback server(scratch);
  for (const std::string fault : {"busy-once", "cut-once", "page-once", "moved", "unlisted"}) {
    INFO(fault);
    CHECK(field(server.open(fault + "/s")) == Values{1, 2});
  }
  scratch.shell("rm -r cache requests.log");
  CHECK_THROWS_WITH(field(server.open("busy/s")),
                    Says("/s/t/0.0: the download failed after 3 tries: HTTP status 503"));
  CHECK(server.chunk_requests() == "s/t/0.0 \ns/t/0.0 \ns/t/0.0 \n");
  CHECK_THROWS_WITH(field(server.open("cut/s")), Says("the download failed"));
  CHECK_THROWS_WITH(field(server.open("page/s")), Says("truncated or corrupt"));
  CHECK_THROWS_WITH(field(server.open("huge/s")), Says("above its size limit"));
  CHECK_THROWS_WITH(field(server.open("unlisted/s"), {2}), Says("denies access"));
  CHECK_THROWS_WITH(server.open("private/s"), Says("denies access"));
  CHECK_THROWS_WITH(server.open("sound/absent"), Says("no Zarr store here"));
  CHECK(scratch.shell("grep -rl -e 'Log in' -e '^abc' cache").out.empty());

  const Variable patient = server.open("silent-once/s");
  server.settings = {.retries = 0, .timeout = std::chrono::milliseconds(900)};
  CHECK_THROWS_WITH(field(server.open("silent-once/s")), Says("timed out"));
  CHECK(field(patient) == Values{1, 2});
}

TEST_CASE("what is cached can be read while the server refuses connections") {
  const Scratch scratch;
  write_byte_store(scratch);
  const Loopback server(scratch);
  CHECK(field(server.open("sound/s")) == Values{1, 2});
  CHECK_THROWS(server.open("stop/s"));
  CHECK(field(server.open("sound/s")) == Values{1, 2});
  CHECK_THROWS_WITH(field(server.open("sound/s"), {1}), Says("the download failed"));
  const std::string command =
      "ENSIGN_HTTP_RETRIES=0 ENSIGN_CACHE_DIR=cache ensign inspect --ranges none " + server.address;
  CHECK_THAT(scratch.shell(command + "sound/s").out, Says("could not be reached"));
  CHECK(scratch.shell(command + "sound/other").status == 2);
}

TEST_CASE("shards are read by range, also from a server that has none or lists the arrays") {
  const Scratch scratch;
  SKIP_UNLESS(write_with_zarr_python(scratch, "3_sharded 3_index_first 2_zstd_loose"), "no zarr-python 3");
  const Loopback server(scratch);
  check_written_values(server.open("sound/stores/3_sharded"));
  CHECK_THAT(server.chunk_requests(), Says("t/c/0/0/0/0 bytes=-132") && !Says(" \n"));
  for (const char* path : {"sound/stores/3_index_first", "rangeless/stores/3_index_first",
                           "rangeless/stores/3_sharded", "sound/stores/2_zstd_loose"}) {
    INFO(path);
    check_written_values(server.open(path));
  }
  CHECK_THROWS_WITH(server.open("unlisted/stores/2_zstd_loose"), Says("no consolidated metadata"));
}

TEST_CASE("HTTPS needs a certificate that is trusted, and a token stays out of reports") {
  const Scratch scratch;
  write_byte_store(scratch);
  SKIP_UNLESS(
      scratch.shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
                    "-addext subjectAltName=IP:127.0.0.1 -keyout key -out trusted && cat key trusted >both")
              .status == 0,
      "no openssl");
  const Loopback server(scratch, "both");
  const std::string command =
      "ENSIGN_CACHE_DIR=cache ensign inspect '" + server.address + "sound/s?token=hush' --json -";
  const Scratch::Ran untrusted = scratch.shell(command);
  CHECK(untrusted.status == 2);
  CHECK_THAT(untrusted.out + untrusted.err, Says("CURL_CA_BUNDLE") && !Says("hush"));
  const Scratch::Ran trusted = scratch.shell("CURL_CA_BUNDLE=trusted " + command);
  CHECK_THAT(trusted.out, Says(R"("max": 4)") && !Says("hush"));
  CHECK(std::filesystem::exists(scratch / "cache"));
}

TEST_CASE("bucket addresses become HTTPS, and secrets are left out of names") {
  CHECK(http_address("gs://bucket/a.zarr") == "https://storage.googleapis.com/bucket/a.zarr");
  CHECK(http_address("s3://bucket/a.zarr") == "https://bucket.s3.amazonaws.com/a.zarr");
  CHECK_THROWS_WITH(http_address("ftp://host/a.zarr"), Says("cannot read ftp://"));
  CHECK(without_secrets("https://me:word@host/a@b.zarr?sig=1") == "https://host/a@b.zarr");
}

TEST_CASE("the disk cache stays within its limit, and drops the oldest") {
  const Scratch scratch;
  const DiskCache cache(scratch / "cache", 10'000);
  for (int entry = 0; entry < 30; ++entry) {
    cache.put(std::to_string(entry), std::string(1000, 'x'));
    if (entry == 0) scratch.shell("touch -d yesterday cache/*/*/*");
  }
  CHECK(std::stoi(scratch.shell("cat cache/*/*/* | wc -c").out) <= 10'200);
  CHECK_FALSE(cache.get("0"));
  CHECK_NOTHROW(DiskCache(scratch.write("a file", ""), 100).put("key", "bytes"));
}
