#pragma once

#include <string>
#include <vector>

namespace ensign {

/// Which variables the user wants tested.
class VariableFilter {
 public:
  VariableFilter() = default;
  /// Both hold names and patterns. An entry of `exclude` that ends in .json is a PyCECT exclude list.
  VariableFilter(std::vector<std::string> variables, const std::vector<std::string>& exclude);

  [[nodiscard]] bool keeps(const std::string& name) const;
  /// Rejects a wanted variable that is not among `names`, and a filter that keeps none of them.
  void require(const std::vector<std::string>& names, const std::string& where) const;
  /// The same text for the same filter.
  [[nodiscard]] std::string key() const;

 private:
  std::vector<std::string> wanted_;
  std::vector<std::string> excluded_;
};

}  // namespace ensign
