#include "features/variable_filter.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

std::vector<std::string> read_exclude_list(const std::string& path) {
  const auto list = nlohmann::json::parse(read_text(path), nullptr, false);
  const auto names = list.is_object() ? list.value("ExcludedVar", nlohmann::json()) : nlohmann::json();
  if (!names.is_array() ||
      !std::all_of(names.begin(), names.end(), [](const auto& n) { return n.is_string(); })) {
    reject(path, list.is_discarded() ? "it is not valid JSON" : "it is not a PyCECT exclude list",
           R"(Write it as {"ExcludedVar": ["NAME", "NAME"]})");
  }
  return names.get<std::vector<std::string>>();
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const auto& pattern) { return matches(pattern, name); });
}

}  // namespace

VariableFilter::VariableFilter(std::vector<std::string> variables, const std::vector<std::string>& exclude)
    : wanted_(std::move(variables)) {
  for (const auto& entry : exclude) {
    const auto names = lowercase(entry).ends_with(".json") ? read_exclude_list(entry) : std::vector{entry};
    for (const auto& name : names) excluded_.emplace_back(trimmed(name));
  }
}

bool VariableFilter::keeps(const std::string& name) const {
  return (wanted_.empty() || matches_any(wanted_, name)) && !matches_any(excluded_, name);
}

void VariableFilter::require(const std::vector<std::string>& names, const std::string& where) const {
  for (const auto& pattern : wanted_) {
    if (std::none_of(names.begin(), names.end(), [&](const auto& name) { return matches(pattern, name); })) {
      reject(where, fmt::format("it has no variable '{}'", pattern), suggest(pattern, names));
    }
  }
  if (names.empty()) reject(where, "it holds no field", "See what `ensign inspect` makes of it");
  if (std::none_of(names.begin(), names.end(), [&](const auto& name) { return keeps(name); })) {
    reject(where, "every variable is excluded, so nothing could fail", "Exclude fewer");
  }
}

std::string VariableFilter::key() const {
  return shell_words(wanted_) + " / " + shell_words(excluded_);
}

}  // namespace ensign
