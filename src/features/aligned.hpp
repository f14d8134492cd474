#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace ensign {

/// Starts on a cache line, since a vector load that straddles two costs double.
template <class Value>
using AlignedVector = std::vector<Value, boost::alignment::aligned_allocator<Value, 64>>;

}  // namespace ensign
