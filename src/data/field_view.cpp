#include "data/field_view.hpp"

#include <fmt/core.h>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include "core/error.hpp"
#include "data/perturbation.hpp"

namespace ensign {

Storage storage_of(FieldView::Type type) {
  if (type == FieldView::Type::f64) return Storage::float64;
  return type == FieldView::Type::f32 ? Storage::float32 : Storage::float16;
}

void read_level(const FieldView& field, std::size_t level, std::span<double> values) {
  ensure(values.size() == field.cells && level < field.levels, "a level is read whole");
  if (field.on_gpu) return read_gpu_level(field, level, values);
  with_elements(field, [&](const auto* data) {
    for (std::uint32_t cell = 0; cell < values.size(); ++cell)
      values[cell] = widened(data[offset_in(field, cell, level)]);
  });
}

void perturb_field(const FieldView& field, const std::string& variable, std::uint64_t seed, double amplitude,
                   std::span<const std::int64_t> index, std::size_t total_cells) {
  if (!(amplitude >= 0 && amplitude <= 1))
    reject(variable, fmt::format("the amplitude {} is not from 0 to 1", amplitude),
           "It is relative to each value: use one such as 1e-4");
  if (storage_of(field.type) == Storage::float16)
    reject(variable, "16 bits would lose a small perturbation",
           "Perturb it in single or double precision, before the cast");
  if (field.cells == 0) return;
  const FieldPerturbation perturbation{field, Random(seed, variable), amplitude,
                                       index.empty() ? nullptr : index.data(), total_cells};
  if (field.on_gpu) return perturb_on_gpu(perturbation);
  for (std::size_t level = 0; level < field.levels; ++level) {
    for (std::uint32_t cell = 0; cell < field.cells; ++cell) perturbation.apply(cell, level);
  }
}

}  // namespace ensign
