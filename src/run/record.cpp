#include "run/record.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "run/paths.hpp"
#include "system/files.hpp"

namespace ensign {

NLOHMANN_JSON_SERIALIZE_ENUM(Record::Phase, {{Record::Phase::none, "none"},
                                             {Record::Phase::started, "started"},
                                             {Record::Phase::failed, "failed"},
                                             {Record::Phase::finished, "finished"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, phase, generation, job, ticket, command, fingerprint, staged,
                                   outputs, earlier_failures, seconds, provenance, reduction,
                                   reduced_checksum)

constexpr int record_version = 2;

Record load_record(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return {};
  try {
    const auto json = nlohmann::json::parse(read_bytes(path));
    if (json.at("version").get<int>() > record_version) {
      reject(path.string(), "it was written by a newer ensign",
             "Use that version, or delete the work directory");
    }
    return json.get<Record>();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

void spend_records(const std::filesystem::path& batch_directory) {
  for (std::filesystem::path path : find_matches(batch_directory / ".records", "*.json")) {
    Record record = load_record(path);
    if (record.phase != Record::Phase::finished) continue;
    record.phase = Record::Phase::failed;
    // The record must stay where an earlier directory of the member's is not to be used again.
    record.generation > 1 ? save_record(path, record) : void(std::filesystem::remove(path));
    std::filesystem::remove(path.replace_extension(".reduced"));
  }
}

void save_record(const std::filesystem::path& path, const Record& record) {
  nlohmann::json json = record;
  json["version"] = record_version;
  write_file(path, json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace ensign
