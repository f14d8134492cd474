#pragma once

#include <algorithm>
#include <string>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "store/pycect.hpp"
#include "support/scratch.hpp"

/// Independent standard normal features.
inline ensign::Matrix normal_runs(ensign::Random& random, std::size_t runs, std::size_t features) {
  ensign::Matrix values(runs, features);
  std::generate_n(values.data(), runs * features, [&] { return random.normal(); });
  return values;
}

inline ensign::Matrix shifted(ensign::Matrix runs, std::size_t column, double shift) {
  for (std::size_t run = 0; run < runs.rows(); ++run) runs(run, column) += shift;
  return runs;
}

inline ensign::Matrix scaled(ensign::Matrix runs, double factor, double offset = 0) {
  for (double& value : std::span(runs.data(), runs.rows() * runs.columns())) value = value * factor + offset;
  return runs;
}

/// The runs of a PyCECT summary or results file among the real data.
inline ensign::Matrix real_means(const std::string& name) {
  ensign::Matrix means;
  const auto runs = ensign::read_pycect_runs(real_data(name)).value_or(std::vector<ensign::Reduction>());
  for (const auto& reduction : runs) means.append_row(reduction.run.values);
  return means;
}
