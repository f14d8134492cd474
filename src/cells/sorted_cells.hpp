#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "cells/cell_counter.hpp"
#include "compute/sorting_network.hpp"

// Sorts the members of neighbouring cells side by side, a cell to a vector lane.
namespace ensign {

inline constexpr std::size_t sort_lanes = 16;

/// Three counts of members in one word, so that one addition advances them all.
namespace tally {
inline constexpr std::int32_t one_reference = 1;
inline constexpr std::int32_t one_pooled = 1 << 10;
inline constexpr std::int32_t one_member = 1 << 20;
constexpr std::int32_t reference(std::int32_t word) {
  return word & 1023;
}
constexpr std::int32_t pooled(std::int32_t word) {
  return (word >> 10) & 1023;
}
constexpr std::int32_t members(std::int32_t word) {
  return word >> 20;
}
}  // namespace tally

/// What the Mann-Whitney tests need of a member's two tallies, in one word.
namespace standing {
constexpr std::int32_t word(std::int32_t below, std::int32_t upto) {
  return tally::reference(below) | tally::reference(upto) << 10 |
         (tally::pooled(below) + tally::pooled(upto)) << 20;
}
constexpr std::int32_t references_below(std::int32_t word) {
  return word & 1023;
}
constexpr std::int32_t references_upto(std::int32_t word) {
  return (word >> 10) & 1023;
}
/// Twice the mid-rank in the pool, less 1.
constexpr std::int32_t doubled_rank(std::int32_t word) {
  return word >> 20;
}
}  // namespace standing

template <class Value>
class SortedCells {
 public:
  template <class Item>
  using Lanes = std::array<Item, sort_lanes>;
  using Member = std::conditional_t<sizeof(Value) == 4, std::int32_t, std::int64_t>;

  /// One place in the sorted order.
  struct alignas(64) Place {
    Lanes<Value> value;
    Lanes<Member> member;
  };
  /// The tallies of the members below a place's value, and of those up to and including it.
  struct alignas(64) Bounds {
    Lanes<std::int32_t> below;
    Lanes<std::int32_t> upto;
  };

  explicit SortedCells(const CellPlan& plan)
      : places(plan.members()),
        bounds(plan.members()),
        standings(plan.members()),
        references(plan.reference + 1),
        plan_(plan) {}

  /// Takes the cells from `first` on. Returns false, and sorts nothing, if none is finite in every member.
  bool sort(const Tile<Value>& tile, std::size_t first, const std::vector<Comparator>& network) {
    load(tile, first);
    if (std::ranges::count(unusable, 0) == 0) return false;
    for (const Comparator& pair : network) order(places[pair.low], places[pair.high]);
    tally_places();
    find_ties();
    return true;
  }

  /// After `sort`: turns what is known by place into what is known by member.
  void index_by_member() {
    Lanes<std::int32_t> seen{};
    const auto reference = static_cast<std::int32_t>(plan_.reference);
    Lanes<std::int32_t>* by_member = standings.data();
    Lanes<std::uint16_t>* in_order = references.data();
    for (std::size_t place = 0; place < places.size(); ++place) {
      const Place& here = places[place];
      const Bounds& bound = bounds[place];
      Lanes<std::int32_t> words;
      Lanes<std::int32_t> earlier;
#pragma omp simd
      for (std::size_t lane = 0; lane < sort_lanes; ++lane) {
        words[lane] = standing::word(bound.below[lane], bound.upto[lane]);
        earlier[lane] = seen[lane];
        seen[lane] += static_cast<std::int32_t>(here.member[lane]) < reference ? 1 : 0;
      }
      for (std::size_t lane = 0; lane < sort_lanes; ++lane) {
        const Member member = here.member[lane];
        by_member[member][lane] = words[lane];
        in_order[earlier[lane]][lane] = static_cast<std::uint16_t>(member);  // until a reference member comes
      }
    }
  }

  std::vector<Place> places;
  std::vector<Bounds> bounds;
  std::vector<Lanes<std::int32_t>> standings;    // by member
  std::vector<Lanes<std::uint16_t>> references;  // the reference's members, ascending
  Lanes<Member> unusable{};
  Lanes<std::int32_t> tied{};       // whether any two members are equal
  Lanes<std::int32_t> pool_ties{};  // the pool's tie term

 private:
  void load(const Tile<Value>& tile, std::size_t first) {
    const std::size_t count = std::min(sort_lanes, tile.cells - first);
    for (std::size_t lane = 0; lane < sort_lanes; ++lane) unusable[lane] = lane >= count;
    for (std::size_t member = 0; member < places.size(); ++member) {
      const Value* row = tile.values + member * tile.stride + first;
      Place& place = places[member];
      if (count == sort_lanes) {
        // There are more rows than a processor follows by itself.
        for (std::size_t ahead = 0; ahead < sort_lanes; ahead += 64 / sizeof(Value))
          __builtin_prefetch(row + sort_lanes + ahead, 0, 2);
        std::copy_n(row, sort_lanes, place.value.begin());
      } else {
        std::copy_n(row, count, place.value.begin());
      }
#pragma omp simd
      for (std::size_t lane = 0; lane < sort_lanes; ++lane) {
        unusable[lane] |= std::abs(place.value[lane]) <= std::numeric_limits<Value>::max() ? 0 : 1;
        place.member[lane] = static_cast<Member>(member);
      }
    }
  }

  static void order(Place& low, Place& high) {
#pragma omp simd
    for (std::size_t lane = 0; lane < sort_lanes; ++lane) {
      // Swapped as bits: a compiler would turn a choice between the two into a slow conditional store.
      const Member swap = high.value[lane] < low.value[lane] ? -1 : 0;
      const auto a = std::bit_cast<Member>(low.value[lane]);
      const auto b = std::bit_cast<Member>(high.value[lane]);
      const Member values = (a ^ b) & swap;
      const Member members = (low.member[lane] ^ high.member[lane]) & swap;
      low.value[lane] = std::bit_cast<Value>(a ^ values);
      high.value[lane] = std::bit_cast<Value>(b ^ values);
      low.member[lane] ^= members;
      high.member[lane] ^= members;
    }
  }

  void tally_places() {
    const auto reference = static_cast<std::int32_t>(plan_.reference);
    const auto pooled = static_cast<std::int32_t>(plan_.pooled);
    Lanes<std::int32_t> seen{};
    for (std::size_t place = 0; place < places.size(); ++place) {
      const Place& here = places[place];
      Bounds& bound = bounds[place];
#pragma omp simd
      for (std::size_t lane = 0; lane < sort_lanes; ++lane) {
        const auto member = static_cast<std::int32_t>(here.member[lane]);
        bound.below[lane] = seen[lane];
        seen[lane] += tally::one_member + (member < pooled ? tally::one_pooled : 0) +
                      (member < reference ? tally::one_reference : 0);
        bound.upto[lane] = seen[lane];
      }
    }
  }

  void copy_where_equal(std::size_t from, std::size_t to, Lanes<std::int32_t> Bounds::*side) {
    const Lanes<Value>& a = places[from].value;
    const Lanes<Value>& b = places[to].value;
    const Lanes<std::int32_t>& source = bounds[from].*side;
    Lanes<std::int32_t>& target = bounds[to].*side;
#pragma omp simd
    for (std::size_t lane = 0; lane < sort_lanes; ++lane) {
      target[lane] += (source[lane] - target[lane]) & (a[lane] == b[lane] ? -1 : 0);
    }
  }

  void find_ties() {
    for (std::size_t place = 1; place < places.size(); ++place)
      copy_where_equal(place - 1, place, &Bounds::below);
    for (std::size_t place = places.size() - 1; place > 0; --place)
      copy_where_equal(place, place - 1, &Bounds::upto);
    const auto pooled = static_cast<std::int32_t>(plan_.pooled);
    tied = {};
    pool_ties = {};
    for (std::size_t place = 0; place < places.size(); ++place) {
      const Place& here = places[place];
      const Bounds& bound = bounds[place];
#pragma omp simd
      for (std::size_t lane = 0; lane < sort_lanes; ++lane) {
        const std::int32_t equal = bound.upto[lane] - bound.below[lane];
        const std::int32_t in_pool = static_cast<std::int32_t>(here.member[lane]) < pooled ? -1 : 0;
        tied[lane] |= tally::members(equal) - 1;
        pool_ties[lane] += (tally::pooled(equal) * tally::pooled(equal) - 1) & in_pool;
      }
    }
  }

  const CellPlan& plan_;
};

}  // namespace ensign
