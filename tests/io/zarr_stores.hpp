#pragma once

#include "io/reading.hpp"

/// Writes the named stores of write_zarr.py, or all. False where zarr-python 3 is missing.
inline bool write_with_zarr_python(const Scratch& scratch, const std::string& names = "") {
  const Scratch::Ran ran = scratch.shell("python3 '" PROJECT_DIRECTORY
                                         "/tests/io"
                                         "/write_zarr.py' stores " +
                                         names);
  if (ran.status != 0 && ran.status != 77) throw std::runtime_error(ran.err);
  return ran.status == 0;
}

/// What write_zarr.py put there, whose longitudes are outermost.
inline void check_written_values(const ensign::Variable& t) {
  for (std::size_t index = 0; index < 8; ++index) {
    Values expected(30, missing);
    for (std::size_t cell = 0; index > 0 && cell < 30; ++cell) {
      const std::size_t row = cell / 5;
      expected[cell] = static_cast<double>(30 * index + 6 * (cell % 5) + row);
    }
    REQUIRE(field(t, {index / 2, index % 2}) == expected);
  }
}

/// A version 2 store, `s`, of one array t(time, x) of bytes: 3 times of 2 cells, a chunk for each time.
/// `changes` are further members of its metadata, which override those before them.
inline std::string write_byte_store(const Scratch& scratch, const std::string& changes = "") {
  scratch.write("s/.zmetadata",
                R"({"metadata": {"t/.zattrs": {"_ARRAY_DIMENSIONS": ["time", "x"], "note": NaN},
    "t/.zarray": {"shape": [3, 2], "chunks": [1, 2], "dtype": "|u1", "fill_value": 255)" +
                    changes + "}}}");
  scratch.write("s/t/0.0", "\1\2");
  scratch.write("s/t/1.0", "\3\4");
  return scratch / "s";
}
