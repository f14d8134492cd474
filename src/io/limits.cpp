#include "io/limits.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ensign {

std::size_t checked_size(std::span<const std::size_t> lengths, std::size_t most, std::string_view where,
                         std::string_view what) {
  if (std::find(lengths.begin(), lengths.end(), 0) != lengths.end()) return 0;
  std::size_t product = 1;
  double claimed = 1;
  for (const std::size_t length : lengths) {
    product *= length;
    claimed *= static_cast<double>(length);
  }
  if (claimed > static_cast<double>(most)) {
    reject(where, fmt::format("{} claims a size of {:.3g}, above the limit of {}", what, claimed, most),
           "The header is probably damaged: write or download the file again");
  }
  return product;
}

}  // namespace ensign
