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
  - cereal
  - cli11
  - eccodes
  - eigen
  - fmt
  - gshhg-gmt
  - hdf5
  - icu
  - libboost-devel
  - libcurl
  - libdeflate
  - libnetcdf
  - lz4-c
  - netcdf-cxx4
  - nlohmann_json
  - proj
  - tomlplusplus
  - udunits2
  - xxhash
  - zlib
  - zstd
