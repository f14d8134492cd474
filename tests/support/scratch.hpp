#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// A temporary directory that goes when the test ends.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string operator/(const std::string& name) const { return (root_ / name).string(); }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// Makes a NetCDF file from CDL text with ncgen; `kind` is its -k. Returns the file's path.
  std::string netcdf(const std::string& name, const std::string& cdl, const std::string& kind = "nc4") const;

  struct Ran {
    int status = -1;
    std::string out;
    std::string err;
  };
  /// Runs a shell command in this directory, with the built programs first on the PATH.
  Ran shell(const std::string& command) const;

 private:
  std::filesystem::path root_;
};

/// A path in the folder of real data that ENSIGN_TEST_DATA names.
std::string real_data(const std::string& name);
bool has_real_data();

#define NEEDS_REAL_DATA() SKIP_UNLESS(has_real_data(), "no real data: set ENSIGN_TEST_DATA")
