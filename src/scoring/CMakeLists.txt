ensign_part(fields SOURCES
  conclusion.cpp
  margins.cpp
  metrics.cpp
  pairing.cpp
  regional_means.cpp
  rule.cpp
  scorecard.cpp
  sums.cpp
  uncertainty.cpp
  window_mean.cpp)
