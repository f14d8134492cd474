#include "scoring/matching.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scoring/sums.hpp"

namespace ensign {
namespace {

bool only_numbered(const Levels& levels) {
  return levels.units.empty() && !levels.values.empty() && levels.values.front() <= 1;
}

bool on_same_level(const NamedField& a, const NamedField& b) {
  if (!a.level || !b.level) return !a.level && !b.level;
  if (a.level_units != b.level_units && !a.level_units.empty() && !b.level_units.empty()) {
    const std::optional<Conversion> conversion = find_conversion(a.level_units, b.level_units);
    return conversion && same_level((*conversion)(*a.level), *b.level);
  }
  // Levels with no unit may be pressures, unless they merely count from 0 or 1.
  const bool comparable = a.level_units == b.level_units ||
                          ((a.level_units.empty() || b.level_units.empty()) &&
                           !only_numbered(a.variable->levels) && !only_numbered(b.variable->levels));
  const bool both_count = a.level_units + b.level_units == "model level";
  return (comparable || both_count) && same_level(*a.level, *b.level);
}

// Files often drop the coordinate of a variable's only level.
bool may_be_same_level(const NamedField& a, const NamedField& b) {
  const auto is_placed = [](const NamedField& field) {
    return field.level && !only_numbered(field.variable->levels);
  };
  const bool are_apart = (is_near_ground(a.quantity) && b.level_units == "hPa") ||
                         (is_near_ground(b.quantity) && a.level_units == "hPa");
  return a.variable->levels.count() == 1 && b.variable->levels.count() == 1 &&
         !(is_placed(a) && is_placed(b)) && !are_apart;
}

bool are_heights(const Levels& levels) {
  return levels.name == "heightAboveGround" ||
         (lowercase(levels.name).starts_with("height") &&
          find_conversion(levels.units, "m").value_or(Conversion{0}).scale == 1);
}

/// By its name, unless its own description or its siblings' names say otherwise.
Quantity quantity_in(const Dataset& dataset, const Variable& variable) {
  Quantity quantity = identify_quantity(variable.name, variable.standard_name).value_or(Quantity{});
  // WRF's T and P are departures, and its T that of potential temperature.
  const std::string description = lowercase(variable.long_name);
  if (description.starts_with("perturbation") ||
      (quantity.name == "temperature" && description.find("potential") != std::string::npos))
    return {};

  const auto has_sibling = [&](const auto& fits) {
    return std::ranges::any_of(dataset.variables, [&](const Variable& other) {
      return &other != &variable && fits(other, identify_quantity(other.name).value_or(Quantity{}));
    });
  };
  if ((variable.name == "u100" || variable.name == "v100") && !variable.height &&
      description.find("metre") == std::string::npos) {
    const auto shows_pressure = [&](const Variable& other, const Quantity& own) {
      return other.name == variable.name + "m" || other.name == "u10m" || own.level == 100;
    };
    if (has_sibling(shows_pressure)) return identify_quantity(variable.name + "hpa").value();
  }
  if (quantity.name == "geopotential" && !quantity.level && variable.levels.values.empty() &&
      has_sibling(
          [](const Variable&, const Quantity& own) { return own.name == "geopotential" && own.level; }))
    quantity.name = "geopotential_at_surface";
  return quantity;
}

// Those of its name first, and then those that measure the same.
std::vector<const Variable*> variables_like(const NamedField& field, const Dataset& other) {
  std::vector<const Variable*> variables;
  for (const std::string& name : {field.variable->name, field.variable->name + "_mean"}) {
    if (const Variable* variable = other.find(name)) variables.push_back(variable);
  }
  for (const Variable& variable : other.variables) {
    const Quantity quantity = quantity_in(other, variable);
    const bool alike = !quantity.name.empty() ? quantity.name == field.quantity
                                              : lowercase(variable.name) == lowercase(field.variable->name);
    if (alike) variables.push_back(&variable);
  }
  if (field.quantity != "total_precipitation") return variables;
  // Of rain over several periods, the field's own comes first, and then those that stations report most.
  const auto hours_of = [](const Variable* variable) {
    return identify_quantity(variable->name).value_or(Quantity{}).hours;
  };
  const std::array<std::optional<double>, 5> preferred{hours_of(field.variable), std::nullopt, 6, 12, 24};
  std::ranges::stable_sort(variables, {}, [&](const Variable* variable) {
    return std::ranges::find(preferred, hours_of(variable));
  });
  return variables;
}

template <class Fits>
std::optional<NamedField> first_fit(const NamedField& field, const Dataset& other,
                                    const std::vector<const Variable*>& variables, Fits fits) {
  for (const Variable* variable : variables) {
    for (const NamedField& candidate : fields_of(other, *variable)) {
      if (fits(field, candidate)) return candidate;
    }
  }
  return {};
}

std::optional<NamedField> best_fit(const NamedField& field, const Dataset& other,
                                   const std::vector<const Variable*>& variables) {
  if (auto exact = first_fit(field, other, variables, on_same_level)) return exact;
  return first_fit(field, other, variables, may_be_same_level);
}

}  // namespace

std::string NamedField::label() const {
  if (!level || variable->levels.values.empty()) return variable->name;
  return field_label({.key = {variable->name, level}, .level_units = level_units});
}

std::vector<NamedField> fields_of(const Dataset& dataset, const Variable& variable) {
  const Quantity quantity = quantity_in(dataset, variable);
  NamedField field{.dataset = &dataset,
                   .variable = &variable,
                   .level = quantity.level,
                   .level_units = quantity.level ? "hPa" : "",
                   .quantity = quantity.name,
                   .units = trimmed(variable.units).empty() ? quantity.usual_units : variable.units};
  if (variable.levels.values.empty() && !quantity.level) {
    field.quantity = variable.grid->stations ? at_station(quantity.name, variable.height)
                                             : at_height(quantity.name, variable.height.value_or(NAN));
  }
  if (variable.levels.values.empty() || (quantity.level && variable.levels.count() == 1)) return {field};
  std::vector<NamedField> fields;
  const bool has_heights = are_heights(variable.levels);
  field.level_units = has_heights ? "m" : variable.levels.units;
  for (const double level : variable.levels.values) {
    if (has_heights) field.quantity = at_height(quantity.name, level);
    field.level = level;
    field.level_index = fields.size();
    fields.push_back(field);
  }
  return fields;
}

bool same_level(double a, double b) {
  return std::abs(a - b) <= 1e-5 * std::abs(a);
}

std::map<std::string, MappedName> parse_map(const std::vector<std::string>& entries) {
  std::map<std::string, MappedName> names;
  for (const std::string& entry : entries) {
    const std::vector<std::string> sides = split(entry, '=');
    const std::vector<std::string> target = split(sides.size() == 2 ? sides[1] : "", '@');
    const std::optional<double> level = target.size() == 2 ? parse_number(trimmed(target[1])) : std::nullopt;
    if (sides.size() != 2 || trimmed(sides[0]).empty() || target.size() != (level ? 2 : 1) ||
        trimmed(target[0]).empty()) {
      reject("--map", fmt::format("'{}' is not a pair of names", entry),
             "Write FORECAST=TRUTH or FORECAST=TRUTH@LEVEL, as in phi=z or mid=z@500");
    }
    if (!names.try_emplace(std::string(trimmed(sides[0])), MappedName{std::string(trimmed(target[0])), level})
             .second) {
      reject("--map", fmt::format("{} is mapped twice", sides[0]), "Keep one of them");
    }
  }
  return names;
}

std::optional<NamedField> find_counterpart(const NamedField& field, const Dataset& other) {
  if (std::optional<NamedField> found = best_fit(field, other, variables_like(field, other))) return found;
  if (!is_near_ground(field.quantity)) return {};
  // One has the height in its name, and the other as a coordinate.
  std::vector<const Variable*> variables;
  for (const Variable& variable : other.variables) {
    if (variable.levels.units != "hPa") variables.push_back(&variable);
  }
  return first_fit(field, other, variables,
                   [](const NamedField& a, const NamedField& b) { return a.quantity == b.quantity; });
}

std::string doubt_about_counterpart(const NamedField& field, const Dataset& other) {
  const auto in_words = [](const NamedField& own) {
    return !own.level                ? "no level"
           : own.level_units.empty() ? "levels without units"
                                     : fmt::format("levels in '{}'", own.level_units);
  };
  for (const Variable& variable : other.variables) {
    if (!variable.grid->stations || !variable.has_time ||
        identify_quantity(variable.name, variable.standard_name) ||
        field.dataset->find(variable.name) != nullptr)
      continue;
    const bool lie_alike = (variable.levels.units == "hPa") == (field.level_units == "hPa");
    if (lie_alike && is_known_unit(field.units) &&
        find_conversion(field.units, variable.units, field.quantity))
      return fmt::format("the truth's {} may be the same, and --map {}={} would pair them", variable.name,
                         field.variable->name, variable.name);
  }
  if (is_near_ground(field.quantity)) return {};
  for (const Variable* variable : variables_like(field, other)) {
    const NamedField theirs = fields_of(other, *variable).back();
    const bool are_comparable =
        field.level ? theirs.level && find_conversion(field.level_units, theirs.level_units) : !theirs.level;
    if (are_comparable || is_near_ground(theirs.quantity) || variable->has_time != field.variable->has_time)
      continue;
    return fmt::format("the forecast has {} and the truth's {} has {}", in_words(field), variable->name,
                       in_words(theirs));
  }
  return {};
}

std::optional<NamedField> find_level(const NamedField& field, const Dataset& other,
                                     const Variable& variable) {
  return best_fit(field, other, {&variable});
}

void share_knowledge(NamedField& first, NamedField& second) {
  for (auto [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    if (own->quantity.empty()) own->quantity = other->quantity;
    if (own->level || other->level_units != "hPa") continue;
    own->level = other->level;
    own->level_units = other->level_units;
  }
  // With no label on either side there is none to report or to contradict.
  if (trimmed(first.variable->units).empty() && trimmed(second.variable->units).empty()) {
    first.units = second.units = "";
  }
}

std::optional<Conversion> reconcile(const NamedField& field, const NamedField& truth, const std::string& role,
                                    std::vector<std::string>& notes) {
  const std::string& name = field.variable->name;
  const bool labelled = !trimmed(field.variable->units).empty();
  const bool truth_labelled = !trimmed(truth.variable->units).empty();
  std::optional<Conversion> conversion = Conversion{};
  if (!field.units.empty() && !truth.units.empty()) {
    conversion =
        find_conversion(field.units, truth.units, truth.quantity.empty() ? field.quantity : truth.quantity);
  }
  if (!conversion) return {};

  const bool level_guessed = !on_same_level(field, truth);
  if (level_guessed || field.variable->levels.values.empty() != truth.variable->levels.values.empty()) {
    add_once(notes,
             fmt::format("The {}'s {} is taken for the truth's {}.", role, field.label(), truth.label()));
  } else if (name != truth.variable->name) {
    add_once(notes,
             fmt::format("The {}'s {} is taken for the truth's {}.", role, name, truth.variable->name));
  }
  if (labelled != truth_labelled) {
    const NamedField& bare = labelled ? truth : field;
    const std::string& assumed = !bare.units.empty() ? bare.units : labelled ? field.units : truth.units;
    add_once(notes, fmt::format("The {}'s {} has no units, and is taken to be in {}.",
                                labelled ? "truth" : role, bare.variable->name, assumed));
  }
  if (!conversion->words.empty()) {
    add_once(notes, fmt::format("The {}'s {} is converted {}.", role, name, conversion->words));
  }
  return conversion;
}

}  // namespace ensign
