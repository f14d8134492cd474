#pragma once

#include <filesystem>
#include <string>

#include "ensign/report.hpp"

namespace ensign {

struct InitOptions {
  std::filesystem::path directory;
  std::string template_name = "swm";  // or generic, cesm, mpas, icon or python
  std::string era5;                   // the truth to score against
  std::string climatology;
};

/// Writes a commented ensign.toml in the directory. Throws Error if there is one already.
ENSIGN_API Report init(const InitOptions& options);

}  // namespace ensign
