# Everything that building ensign needs, without root. See docs/install.md.
name: ensign
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - pkg-config
  - blosc
  - catch2
  - cli11
  - eccodes
  - eigen
  - fmt
  - hdf5
  - libboost-devel
  - libcurl
  - libdeflate
  - libnetcdf
  - lz4-c
  - netcdf-cxx4
  - lz4-c
  - nlohmann_json
  - tomlplusplus
  - xxhash
  - zlib
  - zstd
  - zstd
