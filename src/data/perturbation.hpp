#pragma once

#include <cstddef>
#include <cstdint>
#include "core/random.hpp"
#include "data/field_view.hpp"

namespace ensign {

/// The work of `perturb_field` on one value, which gives the same bits on the CPU and the GPU.
struct FieldPerturbation {
  FieldView field;
  Random random;
  double amplitude;
  const std::int64_t* index;
  std::size_t total_cells;

  ENSIGN_ON_BOTH void apply(std::uint32_t cell, std::size_t level) const {
    if (index != nullptr && index[cell] < 0) return;
    const double factor =
        1 + amplitude * random.symmetric_at(level * total_cells + (index != nullptr ? index[cell] : cell));
    void* data = const_cast<void*>(field.data);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
    if (field.type == FieldView::Type::f64) {
      static_cast<double*>(data)[offset_in(field, cell, level)] *= factor;
    } else {
      float& value = static_cast<float*>(data)[offset_in(field, cell, level)];
      value = static_cast<float>(value * factor);
    }
  }
};

/// Queues it on the field's stream. `index` is in the host's memory.
void perturb_on_gpu(FieldPerturbation perturbation);

}  // namespace ensign
