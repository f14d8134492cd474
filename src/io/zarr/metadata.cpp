#include "io/zarr/metadata.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/raw/input_file.hpp"
#include "io/zarr/array_metadata.hpp"

namespace ensign {
namespace {

// Python's json module writes NaN and Infinity bare, which JSON forbids. Also bounds the nesting.
std::string with_special_numbers_quoted(std::string_view text, const std::string& store,
                                        const std::string& key) {
  constexpr int deepest = 64;
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false;
  int depth = 0;
  while (!text.empty()) {
    std::size_t taken = in_string && text.front() == '\\' ? 2 : 1;
    std::string_view quote;
    for (const std::string_view special : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || !text.starts_with(special)) continue;
      taken = special.size();
      quote = "\"";
    }
    if (text.front() == '"') in_string = !in_string;
    if (!in_string && (text.front() == '[' || text.front() == '{')) ++depth;
    if (!in_string && (text.front() == ']' || text.front() == '}')) --depth;
    if (depth > deepest) reject_damaged(store, key + " nests without end");
    strict.append(quote).append(text.substr(0, taken)).append(quote);
    text.remove_prefix(std::min(taken, text.size()));
  }
  return strict;
}

class ZarrWalker {
 public:
  explicit ZarrWalker(ZarrStore& store) : store_(store), name_(store.name()) {}

  ZarrHierarchy read() {
    try {
      if (const nlohmann::json root = load("zarr.json"); !root.is_null()) {
        read_version_3(root);
      } else if (const nlohmann::json all = load(".zmetadata"); !all.is_null()) {
        read_consolidated(all.at("metadata"));
      } else if (!walk_version_2("")) {
        reject(name_, "there is no Zarr store here: it has no zarr.json, .zmetadata or .zgroup",
               store_.is_remote()
                   ? "Check the address, and that the store is public. Download NetCDF and GRIB files first"
                   : "Name the store's top directory");
      }
    } catch (const nlohmann::json::exception& failure) {
      const std::string_view reason = failure.what();
      reject_damaged(name_, fmt::format("{} is not valid Zarr metadata ({})", reading_,
                                        reason.substr(reason.find(' ') + 1, 160)));
    }
    if (found_.arrays.empty() && store_.is_remote()) {
      reject(name_, "it has no consolidated metadata, and the server doesn't list its arrays",
             "Run zarr.consolidate_metadata on the store, or download it");
    }
    return std::move(found_);
  }

 private:
  nlohmann::json load(const std::string& key) {
    const std::optional<std::string> text = store_.document(key);
    if (!text) return {};
    reading_ = key;
    if (trimmed(*text).starts_with('<')) {
      reject(name_, key + " is an HTML or XML page, not Zarr metadata",
             "Check the address, and whether it needs a login");
    }
    return nlohmann::json::parse(with_special_numbers_quoted(*text, name_, key));
  }

  // A path from consolidated metadata becomes a file name or a URL.
  void require_inside(const std::string& path) {
    reading_ = "the entry for " + path;
    const std::vector<std::string> parts = split(path, '/');
    if (path.starts_with('/') || std::count(parts.begin(), parts.end(), "..") > 0) {
      reject_damaged(name_, fmt::format("its metadata names '{}', which lies outside it", path));
    }
  }

  template <class Visit>
  void for_each_child(const std::string& prefix, const Visit& visit) {
    if (std::count(prefix.begin(), prefix.end(), '/') > 16)
      reject_damaged(name_, "its groups nest without end");
    for (const std::string& child : store_.children(prefix)) visit(prefix + child);
  }

  void read_consolidated(const nlohmann::json& documents) {
    const auto attributes_of = [&](const std::string& prefix) {
      return documents.value(prefix + ".zattrs", nlohmann::json());
    };
    found_.attributes = zarr_attributes(attributes_of(""));
    for (const auto& [key, document] : documents.items()) {
      if (key != ".zarray" && !key.ends_with("/.zarray")) continue;
      const std::string prefix = key.substr(0, key.size() - 7);
      const std::string path = prefix.substr(0, prefix.size() - 1);
      require_inside(path);
      found_.arrays.push_back(zarr_v2_array(name_, path, document, attributes_of(prefix)));
    }
  }

  bool walk_version_2(const std::string& path) {
    const std::string prefix = path.empty() ? "" : path + "/";
    const nlohmann::json attributes = load(prefix + ".zattrs");
    if (const nlohmann::json array = load(prefix + ".zarray"); !array.is_null()) {
      found_.arrays.push_back(zarr_v2_array(name_, path, array, attributes));
      return true;
    }
    if (load(prefix + ".zgroup").is_null()) return false;
    if (path.empty()) found_.attributes = zarr_attributes(attributes);
    for_each_child(prefix, [&](const std::string& child) { walk_version_2(child); });
    return true;
  }

  void read_version_3(const nlohmann::json& root) {
    found_.version = 3;
    if (root.at("zarr_format") != 3) {
      reject(name_,
             fmt::format("its zarr_format is {}, and ensign reads up to 3",
                         root.at("zarr_format").dump().substr(0, 20)),
             "Rewrite it as version 2 or 3");
    }
    found_.attributes = zarr_attributes(root.value("attributes", nlohmann::json()));
    if (!root.contains("consolidated_metadata") || root.at("consolidated_metadata").is_null()) {
      return walk_version_3("", root);
    }
    for (const auto& [path, node] : root.at("consolidated_metadata").at("metadata").items()) {
      require_inside(path);
      if (node.at("node_type") == "array") found_.arrays.push_back(zarr_v3_array(name_, path, node));
    }
  }

  void walk_version_3(const std::string& path, const nlohmann::json& node) {
    if (node.is_null()) return;
    if (node.at("node_type") == "array") return found_.arrays.push_back(zarr_v3_array(name_, path, node));
    for_each_child(path.empty() ? "" : path + "/",
                   [&](const std::string& child) { walk_version_3(child, load(child + "/zarr.json")); });
  }

  ZarrStore& store_;
  std::string name_;
  std::string reading_;
  ZarrHierarchy found_;
};

}  // namespace

ZarrHierarchy read_zarr_metadata(ZarrStore& store) {
  return ZarrWalker(store).read();
}

}  // namespace ensign
