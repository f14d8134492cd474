#include "legendre.hpp"

#include <algorithm>
#include <cmath>

namespace swm {
namespace {

int padded(int columns) {
  return (columns + Product::table_padding - 1) / Product::table_padding * Product::table_padding;
}

Product shape_product(const Sphere& sphere, int fields, Direction direction, int m, int parity) {
  const int rows = 2 * fields;
  const int places = sphere.hemisphere_rows();
  const int degrees = (sphere.truncation() + 3 - m - parity) / 2;
  const Product::Matrix spectrum{sphere.mode(m, m + parity) * rows, 1, 2 * rows};
  const Product::Matrix waves{(2 * m + parity) * rows * places, places, 1};
  if (direction == Direction::to_grid) return {rows, places, degrees, spectrum, {0, padded(places)}, waves};
  return {rows, degrees, places, waves, {0, padded(degrees)}, spectrum};
}

void tabulate(const Sphere& sphere, Direction direction, int place, LegendrePlan& plan) {
  const bool to_grid = direction == Direction::to_grid;
  const std::vector<double> functions = sphere.legendre(sphere.grid().latitudes[place]);
  const double scale = to_grid ? 1 : sphere.grid().weights[place] / (2 * sphere.columns());
  for (int m = 0; m <= sphere.truncation(); ++m) {
    for (int offset = 0; m + offset <= sphere.truncation() + 1; ++offset) {
      const double value = functions[sphere.mode(m, m + offset)];
      if (std::abs(value) < 1e-18) continue;  // would only make slow subnormal products
      const Product::Matrix& table = plan.batch[2 * m + offset % 2].table;
      const int degree = offset / 2;
      plan.table[table.start + (to_grid ? degree * table.row_step + place
                                        : place * table.row_step + degree)] = scale * value;
    }
  }
}

}  // namespace

LegendrePlan plan_legendre(const Sphere& sphere, int fields, Direction direction) {
  LegendrePlan plan;
  int table_size = 0;
  for (int m = 0; m <= sphere.truncation(); ++m) {
    for (const int parity : {0, 1}) {
      Product& product = plan.batch.emplace_back(shape_product(sphere, fields, direction, m, parity));
      product.table.start = table_size;
      table_size += product.depth * product.table.row_step;
      plan.most_columns = std::max(plan.most_columns, product.columns);
    }
  }
  plan.table.resize(table_size);
  for (int place = 0; place < sphere.hemisphere_rows(); ++place) tabulate(sphere, direction, place, plan);
  return plan;
}

}  // namespace swm
