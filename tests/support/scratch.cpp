#include "support/scratch.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string pattern = (fs::temp_directory_path() / "ensign-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << bytes;
  return *this / name;
}

std::string Scratch::read(const std::string& name) const {
  const std::ifstream stream(root_ / name, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot read " + name);
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return bytes.str();
}

std::string Scratch::netcdf(const std::string& name, const std::string& cdl, const std::string& kind) const {
  write(".cdl", cdl);
  fs::create_directories((root_ / name).parent_path());
  fs::remove(root_ / name);  // HDF5 would not overwrite one that is still open
  const Ran ran = shell("ncgen -k " + kind + " -o '" + name + "' .cdl");
  if (ran.status != 0) throw std::runtime_error("ncgen: " + ran.err);
  return *this / name;
}

Scratch::Ran Scratch::shell(const std::string& command) const {
  const std::string line = "cd '" + root_.string() + "' && export PATH='" ENSIGN_PROGRAMS "':\"$PATH\" && (" +
                           command + "\n) >.stdout 2>.stderr </dev/null";
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".stdout"), read(".stderr")};
}

std::string real_data(const std::string& name) {
  const char* folder = std::getenv("ENSIGN_TEST_DATA");
  return fs::absolute(fs::path(folder != nullptr ? folder : ENSIGN_SOURCE "/../shared/data") / name).string();
}

bool has_real_data() {
  return fs::is_directory(real_data("era5"));
}
