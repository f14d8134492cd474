#include "core/random.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace ensign {

Random::Random(std::uint64_t seed, std::string_view stream) : state_(seed) {
  for (const char letter : stream) state_ = bits() ^ static_cast<unsigned char>(letter);
}

std::uint64_t Random::bits() {
  const std::uint64_t next = bits_at(0);
  state_ += increment;
  return next;
}

double Random::symmetric() {
  const double next = symmetric_at(0);
  state_ += increment;
  return next;
}

std::size_t Random::below(std::size_t bound) {
  // The bias of the remainder is bound / 2^64.
  return bits() % bound;
}

double Random::normal() {
  while (true) {
    const double x = symmetric();
    const double y = symmetric();
    const double radius2 = x * x + y * y;
    if (radius2 > 0 && radius2 < 1) return x * std::sqrt(-2 * std::log(radius2) / radius2);
  }
}

std::vector<std::size_t> Random::sample(std::size_t bound, std::size_t count) {
  ensure(count <= bound, "a sample fits in its population");
  std::vector<std::size_t> chosen;
  chosen.reserve(count);
  while (chosen.size() < count) {
    const std::size_t pick = below(bound);
    if (std::find(chosen.begin(), chosen.end(), pick) == chosen.end()) chosen.push_back(pick);
  }
  return chosen;
}

}  // namespace ensign
