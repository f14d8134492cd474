#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "data/quantity.hpp"
#include "units/units.hpp"

// Finding one field in two datasets that spell it differently.
namespace ensign {

/// One level of one variable.
struct NamedField {
  const Dataset* dataset = nullptr;
  const Variable* variable = nullptr;
  std::size_t level_index = 0;
  std::optional<double> level;
  std::string level_units;
  std::string quantity;  // empty for an unknown one
  std::string units;     // its label, or what is usual where it has none

  /// "z 500 hPa"
  [[nodiscard]] std::string label() const;
};

std::vector<NamedField> fields_of(const Dataset& dataset, const Variable& variable);
bool same_level(double a, double b);

/// What the user says a forecast's variable is in the truth.
struct MappedName {
  std::string name;
  std::optional<double> level;  // in hPa
};
/// From FORECAST=TRUTH and FORECAST=TRUTH@LEVEL, by the forecast's name.
std::map<std::string, MappedName> parse_map(const std::vector<std::string>& entries);

/// The same field in `other`: by its name, and failing that by what it measures.
std::optional<NamedField> find_counterpart(const NamedField& field, const Dataset& other);
/// Why a field that has no counterpart may yet be one of `other`'s: their levels cannot be compared, or
/// stations measure something like it under an unknown name. Empty where `other` surely lacks it.
std::string doubt_about_counterpart(const NamedField& field, const Dataset& other);
/// The same level of one variable of `other`.
std::optional<NamedField> find_level(const NamedField& field, const Dataset& other, const Variable& variable);

/// Gives each of two fields that are the same what only the other knows of its quantity and level.
void share_knowledge(NamedField& first, NamedField& second);

/// To the truth's units; absent where the labels cannot be reconciled. `role` is "forecast" or
/// "climatology", for the notes that list every renaming, conversion and assumption.
std::optional<Conversion> reconcile(const NamedField& field, const NamedField& truth, const std::string& role,
                                    std::vector<std::string>& notes);

}  // namespace ensign
