#pragma once

#include <vector>

#include "pages/scores.hpp"

namespace ensign {

/// One field in one region: the series of the first build, by lead time.
using ScorePanel = std::vector<const Series*>;
/// Those of the first region come first.
std::vector<ScorePanel> panels_of(const Scores& scores);
/// "z 500 hPa, nh"
std::string panel_label(const ScorePanel& panel);
/// "RMSE (K)"
std::string and_units(const std::string& words, const std::string& units);

/// For HTML: scores by lead time, rank histograms and maps of error, as far as there are any.
std::vector<Section> plot_scores(const std::vector<NamedScores>& builds);

}  // namespace ensign
