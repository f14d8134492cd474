#pragma once

#include <string>

namespace ensign {

std::string host_name();
/// "AMD EPYC 7763 64-Core Processor"; empty where the system doesn't say.
std::string cpu_model();

}  // namespace ensign
