#pragma once

#include "io/zarr/http.hpp"
#include "io/zarr/store.hpp"

namespace ensign {

/// The HTTP(S) address of a store. Public gs:// and s3:// buckets have one too. Rejects other schemes.
std::string http_address(const std::string& url);

/// A URL without its password and query, which may hold a token.
std::string without_secrets(const std::string& url);

/// Metadata is fetched afresh. Chunks are cached for as long as the metadata stays the same.
std::shared_ptr<ZarrStore> http_store(const std::string& url, const HttpSettings& settings);

}  // namespace ensign
