#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "io/zarr/metadata.hpp"

// A malformed document ends in an Error or in nlohmann::json's own exception.
namespace ensign {

Attributes zarr_attributes(const nlohmann::json& attributes);

/// `path` is the array's place in the store, and empty for one at its root.
ZarrArray zarr_v2_array(const std::string& store, const std::string& path, const nlohmann::json& zarray,
                        const nlohmann::json& zattrs);
ZarrArray zarr_v3_array(const std::string& store, const std::string& path, const nlohmann::json& node);

}  // namespace ensign
