#include "io/cf/unpacking.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "compute/instruction_set.hpp"
#include "core/text.hpp"
#include "io/raw/boxes.hpp"
#include "io/raw/scratch_bytes.hpp"

namespace ensign {
namespace {

template <class Stored, bool swapped>
Stored load_stored(const void* place) {
  Stored value;
  std::memcpy(&value, place, sizeof value);
  if constexpr (swapped && sizeof value == 2)
    value = std::bit_cast<Stored>(__builtin_bswap16(std::bit_cast<std::uint16_t>(value)));
  if constexpr (swapped && sizeof value == 4)
    value = std::bit_cast<Stored>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value)));
  if constexpr (swapped && sizeof value == 8)
    value = std::bit_cast<Stored>(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));
  return value;
}

// The test that nearly every file needs, without a branch: a range and two marks.
template <class Real>
struct MissingTest {
  MissingTest(double from, double to, const std::vector<double>& marks)
      : least(static_cast<Real>(from)),
        most(static_cast<Real>(to)),
        first(static_cast<Real>(marks.empty() ? NAN : marks.front())),
        second(static_cast<Real>(marks.empty() ? NAN : marks.back())) {}

  Real operator()(Real value) const {
    const int is_missing =
        int{value < least} | int{value > most} | int{value == first} | int{value == second};
    return is_missing != 0 ? Real{NAN} : value;
  }

  Real least, most, first, second;
};

template <class Real>
void mask_further_marks(const std::vector<double>& marks, std::span<Real> values) {
  for (std::size_t mark = 1; mark + 1 < marks.size(); ++mark) {
    std::replace(values.begin(), values.end(), static_cast<Real>(marks[mark]), Real{NAN});
  }
}

template <class Stored, bool swapped>
void widen_stored(const std::byte* stored, std::span<double> values, MissingTest<double> masked) {
  const auto widen = [stored, values, masked] {
    const MissingTest<double> test = masked;
    const std::byte* from = stored;
    double* to = values.data();
    for (std::size_t at = 0, count = values.size(); at < count; ++at) {
      to[at] = test(static_cast<double>(load_stored<Stored, swapped>(from + at * sizeof(Stored))));
    }
  };
  if constexpr (std::is_floating_point_v<Stored> || std::is_same_v<Stored, std::int16_t>) {
    vectorised(widen);
  } else {
    widen();
  }
}

// Puts the bytes in the machine's order, and tells whether a value is `mark`. That is a third of the work of
// masking, which most fields then don't need.
template <bool swapped>
bool order_and_search(std::span<float> values, float mark) {
  return vectorised([values, mark] {
    int found = 0;
    // A vector that straddles two cache lines costs double, so the ragged start goes first.
    const std::size_t ragged =
        std::min(values.size(), -reinterpret_cast<std::uintptr_t>(values.data()) % 64 / sizeof(float));
    for (const std::span<float> part : {values.first(ragged), values.subspan(ragged)}) {
      for (float& value : part) {
        const auto ordered = load_stored<float, swapped>(&value);
        if constexpr (swapped) value = ordered;
        found |= -int{ordered == mark};
      }
    }
    return found != 0;
  });
}

void mask_floats(std::span<float> values, MissingTest<float> masked) {
  vectorised([values, masked] {
    const MissingTest<float> test = masked;
    for (float& value : values) value = test(value);
  });
}

Element type_as_meant(const RawArray& array) {
  const bool is_unsigned = is_integer(array.type) && lowercase(array.attributes.text("_Unsigned")) == "true";
  return is_unsigned ? integer_element(element_bytes(array.type), false).value_or(array.type) : array.type;
}

}  // namespace

Unpacking::Unpacking(const RawArray& array)
    : type_(type_as_meant(array)),
      big_endian_(array.big_endian),
      scale_(array.attributes.number("scale_factor").value_or(1)),
      offset_(array.attributes.number("add_offset").value_or(0)),
      missing_(array.attributes.numbers("missing_value")) {
  const std::optional<double> fill = array.attributes.number("_FillValue");
  if (const std::optional<double> mark = fill ? fill : array.default_fill) missing_.push_back(*mark);
  for (double& mark : missing_) mark = as_stored(mark);
  std::erase_if(missing_, [](double mark) { return std::isnan(mark); });
  missing_.erase(std::unique(missing_.begin(), missing_.end()), missing_.end());
  set_valid_range(array.attributes);
}

// An attribute is often of another type than its variable: a double 1e20 beside floats.
double Unpacking::as_stored(double value) const {
  if (type_ == Element::float32) return static_cast<float>(value);
  const bool wraps = value < 0 && integer_element(element_bytes(type_), false) == type_;
  return wraps ? value + std::ldexp(1.0, 8 * static_cast<int>(element_bytes(type_))) : value;
}

void Unpacking::set_valid_range(const Attributes& attributes) {
  const std::vector<double> range = attributes.numbers("valid_range");
  const auto limit = [&](const char* name, std::size_t end, double unbounded) {
    const std::optional<double> value = range.size() == 2 ? range[end] : attributes.number(name);
    if (!value) return unbounded;
    // CF wants the range packed, but a floating-point one on packed integers is in real units.
    const bool is_real = attributes.find(range.size() == 2 ? "valid_range" : name)->is_floating;
    if (!is_real || !is_integer(type_) || storage() != Storage::packed) return as_stored(*value);
    return scale_ > 0 ? std::round((*value - offset_) / scale_) : unbounded;
  };
  const double least = limit("valid_min", 0, -HUGE_VAL);
  const double most = limit("valid_max", 1, HUGE_VAL);
  if (least < most) {
    least_ = least;
    most_ = most;
  }
}

Unpacking Unpacking::without_valid_range() const {
  Unpacking unbounded = *this;
  unbounded.least_ = -HUGE_VAL;
  unbounded.most_ = HUGE_VAL;
  return unbounded;
}

Storage Unpacking::storage() const {
  const bool is_scaled = scale_ != 1 || offset_ != 0;
  if (is_integer(type_)) return is_scaled ? Storage::packed : Storage::integer;
  return type_ == Element::float16   ? Storage::float16
         : type_ == Element::float32 ? Storage::float32
                                     : Storage::float64;
}

double Unpacking::quantum() const {
  return is_integer(type_) ? std::abs(scale_) : 0;
}

bool Unpacking::keeps_floats() const {
  return type_ == Element::float32 && scale_ == 1 && offset_ == 0;
}

void Unpacking::unpack(const std::byte* stored, std::span<double> values) const {
  with_element_type(type_, [&]<class Stored>(Stored) {
    (big_endian_ ? widen_stored<Stored, true> : widen_stored<Stored, false>)(stored, values,
                                                                             {least_, most_, missing_});
  });
  mask_further_marks(missing_, values);
  if (scale_ == 1 && offset_ == 0) return;
  vectorised([values, scale = scale_, offset = offset_] {
    for (double& value : values) value = value * scale + offset;
  });
}

void Unpacking::unpack_in_place(std::span<float> values) const {
  const MissingTest<float> test(least_, most_, missing_);
  bool needs_masking = missing_.size() > 1 || least_ != -HUGE_VAL || most_ != HUGE_VAL;
  if (big_endian_) {
    needs_masking |= order_and_search<true>(values, test.first);
  } else if (!needs_masking && !missing_.empty()) {
    needs_masking = order_and_search<false>(values, test.first);
  }
  if (!needs_masking) return;
  mask_floats(values, test);
  mask_further_marks(missing_, values);
}

std::vector<double> values_along(const RawArray& array, const std::vector<std::string>& dimensions) {
  Box box{Extents(array.shape.size()), Extents(array.shape.size(), 1)};
  Extents axes;
  for (const std::string& dimension : dimensions) {
    axes.push_back(std::find(array.dimensions.begin(), array.dimensions.end(), dimension) -
                   array.dimensions.begin());
    box.count.at(axes.back()) = array.shape[axes.back()];
  }
  const std::size_t item_bytes = element_bytes(array.type);
  std::vector<double> values(volume(box.count));
  if (values.empty()) return values;
  const ScratchBytes stored(values.size() * item_bytes);
  const ScratchBytes ordered(values.size() * item_bytes);
  array.read(box, stored.data());
  copy_box(stored.data(), strides_of(box.count, item_bytes), ordered.data(),
           strides_of(box.count, item_bytes, with_axes_last(axes, box.count.size())), box.count, item_bytes);
  // Files often keep a longitude's valid range when its values have been moved to the other convention.
  Unpacking(array).without_valid_range().unpack(ordered.data(), values);
  return values;
}

std::vector<double> values_of(const RawArray& array) {
  return values_along(array, array.dimensions);
}

}  // namespace ensign
