#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "report/figures.hpp"

// The figures as inline SVG, and what they share. Lengths are CSS pixels at the page's full width.
namespace ensign::html {

std::string draw(const LinePlot& plot);
std::string draw(const DotPlot& plot);
std::string draw(const MapPlot& plot);
std::string draw(const ScoreGrid& grid);

constexpr double half_width = 430;
constexpr double full_width = 880;

/// Maps an interval of values onto one of pixels.
struct Scale {
  double least;
  double most;
  double start;
  double end;
  double operator()(double value) const { return start + (value - least) / (most - least) * (end - start); }
};

/// Multiples of a round step that enclose least and most in about `intervals` steps. At least two.
std::vector<double> round_ticks(double least, double most, int intervals);

/// Labels evenly spaced ticks alike, with a shared power of ten taken out of very large or small ones.
class TickLabels {
 public:
  explicit TickLabels(const std::vector<double>& ticks);
  std::string operator()(double tick) const;
  /// "×10⁻⁵" as SVG text, or nothing.
  [[nodiscard]] std::string factor(double x, double y, std::string_view style) const;

 private:
  int exponent_ = 0;
  int decimals_ = 0;
};

/// Each series has its own shape as well as its own colour.
std::string_view series_colour(std::size_t series);
std::string marker(std::size_t series, double x, double y, std::string_view tip = {});

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view style);
std::string svg_text(double x, double y, std::string_view text, std::string_view style);
std::string legend_item(std::string_view drawing, std::string_view label);
std::string figure(std::string_view title, double width, double height, std::string_view drawing,
                   std::string_view legend);

}  // namespace ensign::html
