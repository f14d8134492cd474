#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "features/ensemble.hpp"

// How far rounding alone can move a number. docs/consistency.md has the formulas.
namespace ensign {

enum class Precision { fp64, fp32, tf32, fp16, bf16 };

std::vector<std::string> precision_names();
/// Absent for an empty name, which leaves the precision to the type that the output is stored in.
std::optional<Precision> parse_precision(std::string_view name);

/// The distance between stored values near `size`.
double storage_step(const Resolution& resolution, double size);

/// How far from the reference's a candidate's number may lie, where it does not respond to the perturbation.
/// `size` is the magnitude of the field that it comes from.
double rounding_bound(double size, const Resolution& reference, const Resolution& candidate,
                      std::optional<Precision> precision);

}  // namespace ensign
