#include "system/host.hpp"

#include <unistd.h>

#include <array>
#include <fstream>

#include "core/text.hpp"

namespace ensign {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string cpu_model() {
  std::ifstream stream("/proc/cpuinfo");
  std::string arm_part;
  for (std::string line; std::getline(stream, line);) {
    std::string value(trimmed(line.substr(line.find(':') + 1)));
    if (line.starts_with("model name")) return value;
    if (line.starts_with("CPU part")) arm_part = "Arm part " + value;
  }
  return arm_part;
}

}  // namespace ensign
