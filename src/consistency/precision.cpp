#include "consistency/precision.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

struct PrecisionFacts {
  const char* name;
  double epsilon;
  double drift;  // how far a whole run's rounding may move a conserved quantity, relative to its field
};

// The short types serve as operands of FP32 sums, so their errors don't pile up as the long types' do.
constexpr PrecisionFacts precision_facts[] = {{"fp64", 0x1p-52, 0x1p-42},
                                              {"fp32", 0x1p-23, 0x1p-20},
                                              {"tf32", 0x1p-10, 0x1p-11},
                                              {"fp16", 0x1p-10, 0x1p-11},
                                              {"bf16", 0x1p-7, 0x1p-8}};

const PrecisionFacts& facts_of(Precision precision) {
  return precision_facts[static_cast<std::size_t>(precision)];
}

Precision stored_precision(const Resolution& resolution) {
  if (resolution.storage == Storage::float32) return Precision::fp32;
  return resolution.storage == Storage::float16 ? Precision::fp16 : Precision::fp64;
}

}  // namespace

std::vector<std::string> precision_names() {
  std::vector<std::string> names(std::size(precision_facts));
  std::ranges::transform(precision_facts, names.begin(), &PrecisionFacts::name);
  return names;
}

std::optional<Precision> parse_precision(std::string_view name) {
  if (name.empty()) return std::nullopt;
  const std::vector<std::string> names = precision_names();
  const auto found = std::ranges::find(names, lowercase(name));
  if (found == names.end())
    reject("precision", fmt::format("'{}' is not one that ensign knows", name), suggest(name, names));
  return static_cast<Precision>(found - names.begin());
}

double storage_step(const Resolution& resolution, double size) {
  if (resolution.storage == Storage::packed) return resolution.quantum;
  return size > 0 ? std::ldexp(facts_of(stored_precision(resolution)).epsilon, std::ilogb(size)) : 0;
}

double rounding_bound(double size, const Resolution& reference, const Resolution& candidate,
                      std::optional<Precision> precision) {
  const double drift = facts_of(precision.value_or(stored_precision(candidate))).drift * size;
  return drift + std::max(storage_step(reference, size), storage_step(candidate, size));
}

}  // namespace ensign
