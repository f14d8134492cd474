#pragma once

#include <memory>
#include <vector>
#include "ensign/field_view.hpp"
#include "features/sum_plan.hpp"

namespace ensign {

/// Sums fields where they lie on one GPU. The same input gives the same bits each time.
class GpuSums {
 public:
  virtual ~GpuSums() = default;

  /// Queues the work on the field's stream, and waits for nothing that is there.
  virtual void add(const FieldView& field) = 0;

  /// Whether all fields have been read.
  [[nodiscard]] virtual bool is_idle() const = 0;

  /// Waits, and gives the levels of each field in the order of `add`.
  virtual std::vector<std::vector<LevelSums>> collect() = 0;
};

/// On the GPU that holds `field`.
std::unique_ptr<GpuSums> gpu_sums(const SumPlan& plan, const FieldView& field);

}  // namespace ensign
