#include "system/files.hpp"

#include "core/checksum.hpp"
#include "ensign/error.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace ensign;
using namespace std::string_literals;

TEST_CASE("an atomic file replaces the old one only when committed, and leaves nothing else") {
  const Scratch scratch;
  const std::string path = scratch.write("out/a.txt", "old");
  const bool commits = GENERATE(false, true);
  {
    AtomicFile file(path);
    write_file(file.temporary(), "new");
    CHECK(read_bytes(path) == "old");
    if (commits) file.commit();
  }
  CHECK(read_bytes(path) == (commits ? "new" : "old"));
  CHECK(scratch.shell("ls -A out").out == "a.txt\n");
}

TEST_CASE("writing makes missing directories and follows a link") {
  const Scratch scratch;
  write_file(scratch / "a/b/c.txt", "first");
  std::filesystem::create_symlink("a/b/c.txt", scratch / "link");
  write_file(scratch / "link", "second");
  CHECK(scratch.read("a/b/c.txt") == "second");
  CHECK(std::filesystem::is_symlink(scratch / "link"));
}

TEST_CASE("a file that cannot be written or read is named with the cause") {
  const Scratch scratch;
  scratch.write("folder/file", "");
  CHECK_THROWS_WITH(write_file(scratch / "folder", "x"),
                    Says("folder: cannot be written (it is a directory)"));
  CHECK_THROWS_WITH(write_file(scratch / "folder/file/below", "x"), Says("Not a directory"));
  CHECK_THROWS_WITH(write_file("/dev/full", "x"), Says("No space left"));
  CHECK_THROWS_WITH(read_bytes(scratch / "absent"), Says("absent: cannot be read (No such file"));
  CHECK_THROWS_AS(read_bytes(scratch / "folder"), Error);
}

TEST_CASE("text reads the same however it was saved") {
  const Scratch scratch;
  const std::string saved =
      GENERATE("é\n😀\n"s, "\xef\xbb\xbfé\r\n😀\r\n"s, "é\r😀\r"s, "\xff\xfe\xe9\0\r\0\n\0\x3d\xd8\0\xde\n\0"s,
               "\xfe\xff\0\xe9\0\n\xd8\x3d\xde\0\0\n"s);
  CHECK(read_text(scratch.write("text", saved)) == "é\n😀\n");
}

TEST_CASE("an input is protected under any of its names") {
  const Scratch scratch;
  const std::string input = scratch.write("in.nc", "data");
  std::filesystem::create_hard_link(input, scratch / "other.nc");
  CHECK_THROWS_AS(protect_input(input, scratch / "./in.nc"), Error);
  CHECK_THROWS_AS(protect_input(input, scratch / "other.nc"), Error);
  CHECK_NOTHROW(protect_input(input, scratch.write("copy.nc", "data")));
}

TEST_CASE("checksums are XXH3's published ones, from memory or from a file") {
  const Scratch scratch;
  CHECK(format_checksum(checksum(""s)) == "2d06800538d394c2");
  CHECK(format_checksum(checksum_path(scratch.write("abc", "abc"))) == "78af5f94892f3950");
  const std::string several_blocks = std::string(700000, 'x') + "y";
  CHECK(checksum_path(scratch.write("long", several_blocks)) == checksum(several_blocks));
  CHECK_THROWS_AS(checksum_path(scratch / "absent"), Error);
}

TEST_CASE("a directory's checksum follows its files' names and contents, not its place") {
  const Scratch scratch;
  for (const std::string folder : {"one", "same", "renamed", "changed"}) {
    scratch.write(folder + (folder == "renamed" ? "/v/1" : "/v/0"), folder == "changed" ? "b" : "a");
  }
  const auto sum = checksum_path(scratch / "one");
  CHECK(checksum_path(scratch / "same/") == sum);
  CHECK(checksum_path(scratch / "renamed") != sum);
  CHECK(checksum_path(scratch / "changed") != sum);
}
