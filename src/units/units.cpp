#include "units/units.hpp"

#include <sys/mman.h>
#include <udunits2.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <regex>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "udunits_database.hpp"

namespace ensign {
namespace {

/// Words that UDUNITS lacks or that weather files mean otherwise, in lower case between bars: to UDUNITS, mb
/// is a millibarn, C a coulomb and kt a kilotonne. Symbols that are right in another case, as Mm is, stay
/// out.
constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"|gpm|geopotential meters|geopotential metres|m of water equivalent|", "m"},
    {"|gpdam|gpdm|", "dam"},
    {"|msec|", "ms"},
    {"|secs|", "s"},
    {"|mins|", "min"},
    {"|hrs|", "h"},
    {"|k|deg k|degree k|degrees k|degrees kelvin|°k|", "K"},
    {"|c|°c|deg c|degree c|degrees c|degree celsius|degrees celsius|", "degC"},
    {"|°f|deg f|degree f|degrees f|degrees fahrenheit|", "degF"},
    {"|pa|", "Pa"},
    {"|hpa|mb|mbar|mbars|hectopascal|", "hPa"},
    {"|kpa|", "kPa"},
    {"|kg|", "kg"},
    {"|km|", "km"},
    {"|m|", "m"},
    {"|kt|kts|", "knot"},
    {"|fraction|dimensionless|unitless|(0 - 1)|(0-1)|0-1|", "1"}};

std::optional<std::string> alias_of(std::string_view word) {
  std::string key = "|" + lowercase(word) + "|";
  std::ranges::replace(key, '_', ' ');
  for (const auto& [spellings, unit] : aliases) {
    if (spellings.find(key) != std::string_view::npos && std::ranges::count(key, '|') == 2)
      return std::string(unit);
  }
  return {};
}

std::string in_udunits_syntax(std::string_view label) {
  if (auto whole = alias_of(label)) return *whole;
  // A name with its symbol, as in ARCO-ERA5's "Hectopascal(hPa)". UDUNITS would multiply the two.
  static const std::regex named(R"([A-Za-z][A-Za-z ]{4,}\(([^()]+)\))");
  if (std::match_results<std::string_view::const_iterator> parts;
      std::regex_match(label.begin(), label.end(), parts, named)) {
    return in_udunits_syntax(parts[1].str());
  }
  // "ms-1" is metres per second in every model that writes it. Powers may stand in braces or brackets.
  static const std::regex speed(R"(\bms(\*\*|\^)?-1)");
  static const std::regex power(R"((\*\*|\^)[{(](-?\d+)[})])");
  static const std::regex word("[A-Za-z_]+");
  const std::string plain =
      std::regex_replace(std::regex_replace(std::string(label), power, "^$2"), speed, "m s-1");
  std::string text;
  for (std::sregex_token_iterator piece(plain.begin(), plain.end(), word, {-1, 0}), end; piece != end;
       ++piece) {
    // Model output in capitals has "M S-1", where UDUNITS would read siemens.
    text += *piece == "S" && plain.starts_with('M') ? "s" : alias_of(piece->str()).value_or(*piece);
  }
  return text;
}

std::mutex udunits_lock;  // its parser has global state

ut_system* unit_system() {
  static ut_system* const system = [] {
    ut_set_error_message_handler(ut_ignore);
    const int file = memfd_create("udunits", MFD_CLOEXEC);  // it reads its database only from a path
    ensure(write(file, udunits_database, sizeof udunits_database - 1) > 0,
           "the units' database can be written");
    ut_system* read = ut_read_xml(fmt::format("/proc/self/fd/{}", file).c_str());
    close(file);
    return read;
  }();
  ensure(system != nullptr, "UDUNITS reads its own database");
  return system;
}

using Unit = std::unique_ptr<ut_unit, decltype(&ut_free)>;

/// Null for an unknown label, and for a date such as "days since 2000-01-01".
Unit parse_unit(std::string_view label) {
  label = trimmed(label);
  static const std::regex is_no_measure(R"(\s(since|after|from|ref)\s|@)", std::regex::icase);
  const bool is_refused =
      label.empty() || label.size() > 100 || std::regex_search(std::string(label), is_no_measure);
  return {is_refused ? nullptr : ut_parse(unit_system(), in_udunits_syntax(label).c_str(), UT_UTF8), ut_free};
}

/// The constant by which a quantity may also be given, such as gravity for geopotential.
std::string bridge_for(std::string_view quantity) {
  if (quantity.starts_with("geopotential")) return fmt::format("{} m s-2", standard_gravity);
  return quantity == "total_precipitation" ? "1e3 kg m-3" : "";
}

std::optional<Conversion> linear_conversion(const Unit& from, const Unit& to) {
  // UDUNITS also converts a unit to its reciprocal, which is no longer the same quantity.
  const Unit ratio(from ? ut_divide(from.get(), to.get()) : nullptr, ut_free);
  if (!ratio || ut_is_dimensionless(ratio.get()) == 0) return {};
  const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(ut_get_converter(from.get(), to.get()),
                                                                    cv_free);
  if (!converter) return {};
  // A power of two, so large that the offset costs the scale no digit.
  constexpr double far = 0x1p100;
  const Conversion conversion{cv_convert_double(converter.get(), far) / far,
                              cv_convert_double(converter.get(), 0)};
  return std::isnormal(conversion.scale) && std::isfinite(conversion.offset) ? std::optional(conversion)
                                                                             : std::nullopt;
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

bool is_known_unit(std::string_view label) {
  const std::lock_guard lock(udunits_lock);
  return parse_unit(label) != nullptr;
}

std::optional<Conversion> find_conversion(std::string_view from, std::string_view to,
                                          std::string_view quantity) {
  if (trimmed(from) == trimmed(to)) return Conversion{};
  const std::lock_guard lock(udunits_lock);
  const Unit source = parse_unit(from);
  const Unit target = parse_unit(to);
  if (!source || !target) return {};
  auto conversion = linear_conversion(source, target);
  if (const Unit bridge = parse_unit(bridge_for(quantity))) {
    for (const auto combine : {ut_multiply, ut_divide}) {
      if (!conversion) conversion = linear_conversion({combine(source.get(), bridge.get()), ut_free}, target);
    }
  }
  if (!conversion) return {};
  if (std::abs(conversion->scale - 1) < 1e-12) conversion->scale = 1;
  if (const std::string steps = in_words(*conversion); !steps.empty()) {
    conversion->words = fmt::format("from {} to {} ({})", from, to, steps);
  }
  return conversion;
}

}  // namespace ensign
