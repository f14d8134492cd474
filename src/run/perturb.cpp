#include "run/perturb.hpp"

#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "io/netcdf_file.hpp"
#include "system/files.hpp"

namespace ensign {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t values_per_box = std::size_t{1} << 22U;

/// How a variable stores its values, by the NetCDF and CF conventions.
struct Encoding {
  NetcdfType type = NetcdfType::float64;
  bool packed = false;
  double scale = 1;
  double offset = 0;
  double wrap = 0;  // added to negative integers that stand for unsigned ones
  double low = 0;
  double high = 0;
  std::vector<double> missing;

  [[nodiscard]] bool is_real() const { return type == NetcdfType::float32 || type == NetcdfType::float64; }
  [[nodiscard]] double unwrapped(double stored) const { return stored < 0 ? stored + wrap : stored; }
  [[nodiscard]] bool is_valid(double value) const {
    return value >= low && value <= high && std::find(missing.begin(), missing.end(), value) == missing.end();
  }
  [[nodiscard]] double rounded(double value) const {
    if (type == NetcdfType::float32) return static_cast<float>(value);
    return is_real() ? value : std::round(value);
  }
};

template <class Stored>
Encoding encoding_for(double default_fill) {
  return {.type = netcdf_type<Stored>(),
          .low = std::numeric_limits<Stored>::lowest(),
          .high = std::numeric_limits<Stored>::max(),
          .missing = sizeof(Stored) > 1 ? std::vector{default_fill} : std::vector<double>{}};
}

std::optional<Encoding> encoding_of_type(NetcdfType type) {
  switch (type) {
    case NetcdfType::int8: return encoding_for<std::int8_t>(NC_FILL_BYTE);
    case NetcdfType::uint8: return encoding_for<std::uint8_t>(NC_FILL_UBYTE);
    case NetcdfType::int16: return encoding_for<std::int16_t>(NC_FILL_SHORT);
    case NetcdfType::uint16: return encoding_for<std::uint16_t>(NC_FILL_USHORT);
    case NetcdfType::int32: return encoding_for<std::int32_t>(NC_FILL_INT);
    case NetcdfType::uint32: return encoding_for<std::uint32_t>(NC_FILL_UINT);
    case NetcdfType::float32: return encoding_for<float>(NC_FILL_FLOAT);
    case NetcdfType::float64: return encoding_for<double>(NC_FILL_DOUBLE);
    default: return {};
  }
}

Encoding encoding_of(const NetcdfVariable& variable, const std::string& where) {
  std::optional<Encoding> known = encoding_of_type(variable.type());
  const bool packed = variable.number("scale_factor") || variable.number("add_offset");
  if (!known || (!known->is_real() && !packed)) {
    reject(where, fmt::format("'{}' holds integers or text, not real numbers", variable.name()),
           "Perturb a floating-point or packed variable");
  }
  Encoding encoding = std::move(*known);
  encoding.packed = packed;
  encoding.scale = variable.number("scale_factor").value_or(1);
  encoding.offset = variable.number("add_offset").value_or(0);
  if (!encoding.is_real() && encoding.low < 0 &&
      lowercase(variable.text("_Unsigned").value_or("")) == "true") {
    encoding.wrap = -2 * encoding.low;
    encoding.high = encoding.wrap - 1;
    encoding.low = 0;
  }

  if (variable.number("_FillValue")) encoding.missing = variable.numbers("_FillValue");
  for (const double value : variable.numbers("missing_value")) encoding.missing.push_back(value);
  for (double& value : encoding.missing) value = encoding.unwrapped(encoding.rounded(value));
  std::vector<double> range = variable.numbers("valid_range");
  if (range.size() != 2) {
    range = {variable.number("valid_min").value_or(encoding.low),
             variable.number("valid_max").value_or(encoding.high)};
  }
  encoding.low = std::max(encoding.low, encoding.unwrapped(encoding.rounded(range[0])));
  encoding.high = std::min(encoding.high, encoding.unwrapped(encoding.rounded(range[1])));
  return encoding;
}

/// Boxes that cover a shape in storage order, so that memory doesn't grow with the file.
std::vector<Hyperslab> boxes_of(const std::vector<std::size_t>& shape) {
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return {};
  std::vector<Hyperslab> boxes{{std::vector<std::size_t>(shape.size()), shape}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::size_t inner = 1;
    for (std::size_t later = axis + 1; later < shape.size(); ++later) inner *= shape[later];
    const std::size_t step = std::max<std::size_t>(1, values_per_box / inner);
    std::vector<Hyperslab> pieces;
    for (Hyperslab box : boxes) {
      for (box.start[axis] = 0; box.start[axis] < shape[axis]; box.start[axis] += step) {
        box.count[axis] = std::min(step, shape[axis] - box.start[axis]);
        pieces.push_back(box);
      }
    }
    boxes = std::move(pieces);
  }
  return boxes;
}

struct Tally {
  std::size_t valid = 0;
  std::size_t changed = 0;
  double largest = 0;
};

template <class Stored>
void perturb_values(const NetcdfVariable& variable, const Encoding& encoding, double amplitude, Random random,
                    Tally& tally) {
  for (const Hyperslab& box : boxes_of(variable.shape())) {
    std::vector<Stored> values = variable.read<Stored>(box);
    for (Stored& stored : values) {
      const double factor = 1 + amplitude * random.symmetric();
      const double before = encoding.unwrapped(stored);
      if (!encoding.is_valid(before)) continue;
      const double x = encoding.packed ? before * encoding.scale + encoding.offset : before;
      const double exact = encoding.packed ? before + (x * factor - x) / encoding.scale : x * factor;
      const double after = encoding.rounded(std::clamp(exact, encoding.low, encoding.high));
      ++tally.valid;
      tally.largest = std::max(tally.largest, std::abs(x));
      if (after == before || !encoding.is_valid(after)) continue;
      ++tally.changed;
      stored = static_cast<Stored>(2 * after >= encoding.wrap ? after - encoding.wrap : after);
    }
    variable.write(values, box);
  }
}

[[noreturn]] void reject_no_effect(const std::string& where, const std::string& name, double amplitude,
                                   const Encoding& encoding, const Tally& tally) {
  const std::string cause = fmt::format("the perturbation had no effect on '{}'", name);
  if (tally.largest == 0) {
    reject(where, fmt::format("{}, whose values are all {}", cause, tally.valid > 0 ? "zero" : "missing"),
           "Perturb another variable, such as the temperature");
  }
  const bool single = encoding.type == NetcdfType::float32;
  const double resolution = !encoding.is_real() ? std::abs(encoding.scale) / tally.largest
                            : single            ? std::numeric_limits<float>::epsilon()
                                                : std::numeric_limits<double>::epsilon();
  reject(where,
         fmt::format("{}: an amplitude of {} is lost in rounding, as it is stored as {}", cause, amplitude,
                     !encoding.is_real() ? "packed integers"
                     : single            ? "float"
                                         : "double"),
         fmt::format("Use an amplitude well above {:.1e}{}", resolution,
                     encoding.type == NetcdfType::float64 ? "" : ", or store the variable as double"));
}

NetcdfVariable find_variable(NetcdfGroup group, const std::string& path, const std::string& where) {
  const std::vector<std::string> steps = split(path, '/');
  for (std::size_t at = 0; at + 1 < steps.size(); ++at) {
    const std::optional<NetcdfGroup> inner = steps[at].empty() ? group : group.group(steps[at]);
    if (!inner) reject(where, fmt::format("it has no group '{}'", steps[at]), "Check the variable's path");
    group = *inner;
  }
  if (!group.has_variable(steps.back())) {
    reject(where, fmt::format("it has no variable '{}'", path),
           suggest(steps.back(), group.variable_names()));
  }
  NetcdfVariable variable = group.variable(steps.back());
  if (variable.dimensions() == std::vector{steps.back()}) {
    reject(where, fmt::format("'{}' is a coordinate", path), "Perturb a field, such as the temperature");
  }
  return variable;
}

PerturbedVariable perturb_variable(const NetcdfFile& file, const std::string& name,
                                   const Perturbation& perturbation, const std::string& where) {
  const NetcdfVariable variable = find_variable(file, name, where);
  const Encoding encoding = encoding_of(variable, where);
  const Random random(static_cast<std::uint64_t>(perturbation.seed), name);
  Tally tally;
  // Floats stay floats, so that a NaN keeps its bits and an infinity passes netCDF's range check.
  const auto perturb = encoding.type == NetcdfType::float32 ? perturb_values<float> : perturb_values<double>;
  perturb(variable, encoding, perturbation.amplitude, random, tally);
  if (tally.changed == 0) reject_no_effect(where, name, perturbation.amplitude, encoding, tally);
  return {name, tally.valid, tally.changed};
}

void check_perturbation(const Perturbation& perturbation, const std::string& where) {
  const std::vector<std::string>& names = perturbation.variables;
  if (names.empty()) reject(where, "no variable is named to perturb", "Name at least one");
  if (std::set(names.begin(), names.end()).size() < names.size()) {
    reject(where, "a variable is named twice", "Name each once");
  }
  if (perturbation.seed < 1) {
    reject(where, fmt::format("the seed {} is not positive", perturbation.seed),
           "Use one from 1 to 2147483647");
  }
  if (perturbation.amplitude == 0) reject(where, "an amplitude of 0 has no effect", "Use one such as 1e-4");
  if (!(perturbation.amplitude > 0 && perturbation.amplitude <= 1)) {
    reject(where, fmt::format("the amplitude {} is not between 0 and 1", perturbation.amplitude),
           "It is relative to each value: use one such as 1e-4");
  }
}

}  // namespace

std::vector<PerturbedVariable> write_perturbed(const fs::path& input, const fs::path& output,
                                               const Perturbation& perturbation) {
  check_perturbation(perturbation, input);
  protect_input(input, output);
  NetcdfFile::open(input).close();  // says what is wrong with a file that is missing or no NetCDF

  AtomicFile copy(output);
  const fs::perms permissions = fs::status(copy.temporary()).permissions();
  std::error_code failure;
  fs::copy_file(input, copy.temporary(), fs::copy_options::overwrite_existing, failure);
  if (!failure) fs::permissions(copy.temporary(), permissions, failure);
  if (failure) {
    reject(output.string(), fmt::format("cannot be written ({})", failure.message()), "Check the free space");
  }
  const NetcdfFile file = NetcdfFile::modify(copy.temporary(), output);
  std::vector<PerturbedVariable> done;
  done.reserve(perturbation.variables.size());
  for (const std::string& name : perturbation.variables) {
    done.push_back(perturb_variable(file, name, perturbation, input));
  }
  file.close();
  copy.commit();
  return done;
}

}  // namespace ensign
