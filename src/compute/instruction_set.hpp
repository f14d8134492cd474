#pragma once

#include <vector>

namespace ensign {

enum class InstructionSet { portable, avx2, avx512 };

/// Those that this CPU runs, the widest last.
std::vector<InstructionSet> available_instruction_sets();
/// The widest, unless a test or benchmark has chosen another.
InstructionSet instruction_set();
void use_instruction_set(InstructionSet set);

#ifdef __x86_64__
template <class Kernel>
[[gnu::target("avx2,popcnt"), gnu::flatten]] auto compiled_for_avx2(const Kernel& kernel) {
  return kernel();
}

template <class Kernel>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,popcnt"), gnu::flatten]] auto compiled_for_avx512(
    const Kernel& kernel) {
  return kernel();
}
#endif

/// Calls `kernel`, compiled with all that it calls for the instruction set in use. Its bits are the same
/// on each as long as it sums in lanes of its own fixed number.
template <class Kernel>
auto vectorised(const Kernel& kernel) {
#ifdef __x86_64__
  switch (instruction_set()) {
    case InstructionSet::avx512: return compiled_for_avx512(kernel);
    case InstructionSet::avx2: return compiled_for_avx2(kernel);
    case InstructionSet::portable: break;
  }
#endif
  return kernel();
}

}  // namespace ensign
