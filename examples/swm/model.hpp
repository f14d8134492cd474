#pragma once

#include <memory>
#include <vector>

#include "numbers.hpp"
#include "sphere.hpp"

namespace swm {

/// The spectra of the fields that the model steps. The geopotential is gravity times (depth - mean_depth).
struct State {
  enum Field { vorticity, divergence, geopotential, fields };

  explicit State(const Sphere& sphere) : values(2 * fields * sphere.modes()) {}
  ComplexRows<double> spectrum() { return complex_rows(values.data(), fields); }
  [[nodiscard]] ComplexRows<const double> spectrum() const { return complex_rows(values.data(), fields); }

  std::vector<double> values;
};

struct Physics {
  /// The rate at which the hyperdiffusion damps the shortest waves, in s-1.
  double diffusion = 1 / (6 * 3600.0);
  double rotation = earth_rotation;

  // Only planted bugs set these.
  int damping_offset = 0;          // each degree is damped as if it were this much higher
  double leak = 0;                 // the share of the mass that goes each second
  std::vector<double> stray_wind;  // by grid cell, a northward wind that only the mass feels
};

enum class Arithmetic { fp64, fp32, bf16 };

/// The equations on one device, in one precision.
class Model {
 public:
  virtual ~Model() = default;
  /// The rate of change of each field, per second.
  virtual State tendency(const State& state) = 0;
  virtual void advance(State& state, long steps, double step_seconds) = 0;
};

std::unique_ptr<Model> cpu_model(const Sphere& sphere, const Physics& physics, Arithmetic arithmetic,
                                 const Rounding& rounding = {});
/// Needs a GPU, and for bf16 one with compute capability 8.0.
std::unique_ptr<Model> cuda_model(const Sphere& sphere, const Physics& physics, Arithmetic arithmetic,
                                  const Rounding& rounding = {});

}  // namespace swm
