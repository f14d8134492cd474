#include "core/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <vector>

#include "core/text.hpp"

namespace ensign {
namespace {

using Powers = std::array<int, 5>;
constexpr Powers of_length{1, 0, 0, 0, 0};
constexpr Powers of_mass{0, 1, 0, 0, 0};
constexpr Powers of_time{0, 0, 1, 0, 0};
constexpr Powers of_temperature{0, 0, 0, 1, 0};
constexpr Powers of_pressure{-1, 1, -2, 0, 0};

struct NamedUnit {
  std::string_view spellings;  // in lower case, between bars
  Units units;
};

constexpr NamedUnit named_units[] = {
    {"|m|meter|meters|metre|metres|gpm|geopotential meters|geopotential metres|m of water equivalent|",
     {1, 0, of_length}},
    {"|km|kilometer|kilometers|kilometre|kilometres|", {1e3, 0, of_length}},
    {"|dam|gpdam|gpdm|", {10, 0, of_length}},
    {"|cm|centimeter|centimeters|", {1e-2, 0, of_length}},
    {"|mm|millimeter|millimeters|millimetre|millimetres|", {1e-3, 0, of_length}},
    {"|kg|kilogram|kilograms|", {1, 0, of_mass}},
    {"|g|gram|grams|", {1e-3, 0, of_mass}},
    {"|ns|nanosecond|nanoseconds|", {1e-9, 0, of_time}},
    {"|us|microsecond|microseconds|", {1e-6, 0, of_time}},
    {"|ms|msec|millisecond|milliseconds|", {1e-3, 0, of_time}},
    {"|s|sec|secs|second|seconds|", {1, 0, of_time}},
    {"|min|mins|minute|minutes|", {60, 0, of_time}},
    {"|h|hr|hrs|hour|hours|", {3600, 0, of_time}},
    {"|d|day|days|", {86400, 0, of_time}},
    {"|week|weeks|", {604800, 0, of_time}},
    {"|k|kelvin|kelvins|degk|deg k|degree k|degrees k|degreesk|degrees kelvin|°k|", {1, 0, of_temperature}},
    {"|c|degc|deg c|degree c|degrees c|degreec|degreesc|celsius|degree celsius|degrees celsius|°c|",
     {1, 273.15, of_temperature}},
    {"|degf|deg f|degree f|degrees f|fahrenheit|degrees fahrenheit|°f|",
     {5.0 / 9, 459.67 * 5 / 9, of_temperature}},
    {"|pa|pascal|pascals|", {1, 0, of_pressure}},
    {"|hpa|hectopascal|hectopascals|mb|mbar|mbars|millibar|millibars|", {100, 0, of_pressure}},
    {"|kpa|", {1e3, 0, of_pressure}},
    {"|bar|", {1e5, 0, of_pressure}},
    {"|n|newton|", {1, 0, {1, 1, -2, 0, 0}}},
    {"|j|joule|joules|", {1, 0, {2, 1, -2, 0, 0}}},
    {"|w|watt|watts|", {1, 0, {2, 1, -3, 0, 0}}},
    {"|kt|kts|knot|knots|", {1852.0 / 3600, 0, {1, 0, -1, 0, 0}}},
    {"|mol|mole|", {1, 0, {0, 0, 0, 0, 1}}},
    {"|fraction|dimensionless|unitless|(0 - 1)|(0-1)|0-1|", {}},
    {"|%|percent|", {0.01}},
    {"|ppm|ppmv|", {1e-6}},
    {"|ppb|ppbv|", {1e-9}},
};

std::optional<Units> named_unit(std::string_view name) {
  if (name.find('|') != std::string_view::npos) return {};
  std::string key = "|" + lowercase(name) + "|";
  std::replace(key.begin(), key.end(), '_', ' ');
  for (const auto& [spellings, units] : named_units) {
    if (spellings.find(key) != std::string_view::npos) return units;
  }
  return {};
}

void multiply(Units& product, const Units& factor, int power) {
  product.scale *= std::pow(factor.scale, power);
  for (std::size_t base = 0; base < product.powers.size(); ++base) {
    product.powers[base] += factor.powers[base] * power;
  }
}

// product := factor, each next one after a blank, '*', '.' or '/'; factor := (name | number | group) power
class UnitsParser {
 public:
  explicit UnitsParser(std::string_view label) : rest_(label) {}

  std::optional<Units> whole() {
    const std::optional<Units> units = product(0);
    return rest_.empty() && units && std::isnormal(units->scale) ? units : std::nullopt;
  }

 private:
  bool take(std::string_view piece) {
    const bool found = rest_.starts_with(piece);
    if (found) rest_.remove_prefix(piece.size());
    return found;
  }

  std::optional<Units> product(int depth) {
    Units units;
    while (!rest_.empty() && !rest_.starts_with(')')) {
      const int sign = take("/") ? -1 : 1;
      while (take(" ")) {
      }
      const std::optional<Units> factor = base(depth);
      if (!factor) return {};
      multiply(units, *factor, sign * power());
      while (take(" ") || take("*") || take(".")) {
      }
    }
    return units;
  }

  std::optional<Units> base(int depth) {
    if (take("(")) {
      const std::optional<Units> group = depth < 3 ? product(depth + 1) : std::nullopt;
      return take(")") ? group : std::nullopt;
    }
    if (!rest_.empty() && std::isdigit(static_cast<unsigned char>(rest_.front())) != 0) {
      Units number{0};
      rest_.remove_prefix(std::from_chars(rest_.data(), rest_.data() + rest_.size(), number.scale).ptr -
                          rest_.data());
      return number;
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" */.^()+-0123456789"));
    rest_.remove_prefix(name.size());
    // "ms-1" is metres per second in every model that writes it.
    if (name == "ms" && power() == -1) return Units{1, 0, {1, 0, -1, 0, 0}};
    return name == "ms" ? std::nullopt : named_unit(name);
  }

  int power() {
    const bool marked = take("**") || take("^");
    const bool braced = marked && (take("{") || take("("));
    int value = 1;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (value < -20 || value > 20 || (failure != std::errc() && (marked || end != rest_.data()))) {
      rest_ = "?";  // which no unit begins with
      return 1;
    }
    rest_.remove_prefix(end - rest_.data());
    if (braced && !take("}")) take(")");
    return value;
  }

  std::string_view rest_;
};

// The constant by which a quantity may also be given, such as gravity for geopotential.
std::optional<Units> bridge_for(std::string_view quantity) {
  if (quantity.starts_with("geopotential")) return Units{standard_gravity, 0, {1, 0, -2, 0, 0}};
  if (quantity.find("precipitation") != std::string_view::npos) return Units{1000, 0, {-3, 1, 0, 0, 0}};
  return {};
}

std::string in_words(const Conversion& conversion) {
  std::vector<std::string> steps;
  if (conversion.scale > 1) steps.push_back(fmt::format("x {:g}", conversion.scale));
  if (conversion.scale < 1) steps.push_back(fmt::format("/ {:g}", 1 / conversion.scale));
  if (conversion.offset != 0) {
    steps.push_back(fmt::format("{} {:g}", conversion.offset > 0 ? '+' : '-', std::abs(conversion.offset)));
  }
  return join(steps, ", ");
}

}  // namespace

std::optional<Units> parse_units(std::string_view label) {
  label = trimmed(label);
  if (label.empty() || label.size() > 100) return {};
  if (const std::optional<Units> named = named_unit(label)) return named;
  return UnitsParser(label).whole();
}

std::optional<Conversion> find_conversion(std::string_view from, std::string_view to,
                                          std::string_view quantity) {
  if (trimmed(from) == trimmed(to)) return Conversion{};
  const std::optional<Units> source = parse_units(from);
  const std::optional<Units> target = parse_units(to);
  if (!source || !target) return {};
  for (const int power : {0, 1, -1}) {
    Units bridged = *source;
    multiply(bridged, bridge_for(quantity).value_or(Units{}), power);
    if (bridged.powers != target->powers) continue;
    Conversion conversion{bridged.scale / target->scale, (source->offset - target->offset) / target->scale};
    if (std::abs(conversion.scale - 1) < 1e-12) conversion.scale = 1;
    const std::string steps = in_words(conversion);
    if (!steps.empty()) conversion.words = fmt::format("from {} to {} ({})", from, to, steps);
    return conversion;
  }
  return {};
}

}  // namespace ensign
