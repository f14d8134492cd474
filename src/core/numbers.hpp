#pragma once

#include <string>

// Numbers as people read them. NaN is "n/a" and infinity "inf".
namespace ensign {

/// To significant digits, never dropping those before the point: "0.00123", "12.0", "54321", "1.23e-7".
std::string format_number(double value, int digits = 3);
/// As `format_number`, with a sign: "+0.00123".
std::string format_signed(double value, int digits = 3);
/// A setting or coordinate, without padding zeros: "850", "0.005", "1e-14".
std::string format_plain(double value);
/// Two significant digits: "0.43", "0.0050", "2.1e-5".
std::string format_p_value(double p);
/// A fraction as a percentage: 0.005 is "0.50%", 0.123 is "12%", 0.999 is "99.9%".
std::string format_percent(double fraction, int digits = 2);
/// A relative change with its sign: 0.0123 is "+1.2%".
std::string format_change(double fraction, int digits = 2);
/// A standardised shift with its sign, without the unit: "+0.4", "-12.3", "+214", "+5.0e7".
std::string format_sigma(double shift);
/// "+0.12 K"; the number alone where it has no dimension.
std::string with_units(const std::string& number, const std::string& units);
/// "0.42 s", "12.3 s", "4 min 05 s", "2 h 03 min".
std::string format_seconds(double seconds);

}  // namespace ensign
