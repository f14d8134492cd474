#include "report/html/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/characters.hpp"

namespace ensign::html {

std::vector<double> round_ticks(double least, double most, int intervals) {
  constexpr double largest = 1e300;
  least = std::clamp(least, -largest, largest);
  most = std::clamp(most, -largest, largest);
  if (most - least <= 1e-13 * std::abs(most) + 1 / largest) {
    const double room = std::abs(most) > 1 / largest ? 0.1 * std::abs(most) : 1;
    least -= room;
    most += room;
  }
  const double rough = (most - least) / intervals;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double ratio = rough / decade;
  const double step = decade * (ratio <= 1.2 ? 1 : ratio <= 2.5 ? 2 : ratio <= 6 ? 5 : 10);
  const double first = std::floor(least / step + 1e-9);
  std::vector<double> ticks{first * step};
  while (ticks.size() < 2 || ticks.back() < most - 1e-9 * step) {
    ticks.push_back((first + static_cast<double>(ticks.size())) * step);
  }
  return ticks;
}

TickLabels::TickLabels(const std::vector<double>& ticks) {
  const auto decade = [](double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-6)); };
  const int leading = decade(std::max(std::abs(ticks.front()), std::abs(ticks.back())));
  if (leading < -2 || leading > 5) exponent_ = leading;
  decimals_ = std::max(0, exponent_ - decade(ticks[1] - ticks[0]));
}

std::string TickLabels::operator()(double tick) const {
  return tick == 0 ? "0" : fmt::format("{:.{}f}", tick / std::pow(10, exponent_), decimals_);
}

std::string TickLabels::factor(double x, double y, std::string_view style) const {
  if (exponent_ == 0) return "";
  return fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">×10<tspan dy="-5">{}</tspan></text>)", style,
                     x, y, exponent_);
}

std::string_view series_colour(std::size_t series) {
  // From Okabe and Ito's palette for colour-blind readers.
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
  return colours.at(series % colours.size());
}

std::string marker(std::size_t series, double x, double y, std::string_view tip) {
  constexpr std::array shapes{"m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
                              "m-3.3-3.3h6.6v6.6h-6.6z",
                              "m0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z",
                              "m0-4.6l4.4 7.8h-8.8z",
                              "m0 4.6l4.4-7.8h-8.8z",
                              "m-1.4-4.4h2.8v3h3v2.8h-3v3h-2.8v-3h-3v-2.8h3z"};
  return fmt::format(R"(<path class="mark" fill="{}" d="M{:.1f} {:.1f}{}">{}</path>)", series_colour(series),
                     x, y, shapes.at(series % shapes.size()),
                     tip.empty() ? "" : "<title>" + xml_escaped(tip) + "</title>");
}

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, x1, y1, x2, y2);
}

std::string svg_text(double x, double y, std::string_view text, std::string_view style) {
  return fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, x, y, xml_escaped(text));
}

std::string legend_item(std::string_view drawing, std::string_view label) {
  return fmt::format(R"(<span><svg width="26" height="12" aria-hidden="true">{}</svg>{}</span>)", drawing,
                     xml_escaped(label));
}

std::string figure(std::string_view title, double width, double height, std::string_view drawing,
                   std::string_view legend) {
  return fmt::format(R"(<figure class="{0}"><figcaption>{1}</figcaption>
<svg viewBox="0 0 {2:.0f} {3:.0f}" role="img" aria-label="{1}">{4}</svg>
<div class="legend">{5}</div></figure>)",
                     width < full_width ? "half" : "full", xml_escaped(title), width, height, drawing,
                     legend);
}

}  // namespace ensign::html
