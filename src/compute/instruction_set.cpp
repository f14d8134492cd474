#include "compute/instruction_set.hpp"

#include <algorithm>
#include <atomic>

#include "core/error.hpp"

namespace ensign {
namespace {

std::atomic<InstructionSet>& chosen_set() {
  static std::atomic<InstructionSet> set = available_instruction_sets().back();
  return set;
}

}  // namespace

std::vector<InstructionSet> available_instruction_sets() {
  std::vector sets{InstructionSet::portable};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    sets.push_back(InstructionSet::avx512);
  }
#endif
  return sets;
}

InstructionSet instruction_set() {
  return chosen_set().load(std::memory_order_relaxed);
}

void use_instruction_set(InstructionSet set) {
  const auto sets = available_instruction_sets();
  ensure(std::find(sets.begin(), sets.end(), set) != sets.end(), "this CPU has the chosen instruction set");
  chosen_set() = set;
}

}  // namespace ensign
