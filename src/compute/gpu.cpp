#include "compute/gpu.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {

DeviceChoice parse_device(std::string_view name) {
  if (name == "auto") return DeviceChoice::automatic;
  if (name == "cpu") return DeviceChoice::cpu;
  const std::string where = fmt::format("--device {}", name);
  if (name != "cuda") reject(where, "there is no such device", suggest(name, {"auto", "cpu", "cuda"}));
  if (gpu_count() == 0) {
    reject(where, survey_gpus().why_none, "Use --device cpu, or a CUDA build on a node with an NVIDIA GPU");
  }
  return DeviceChoice::cuda;
}

void reject_gpu_field() {
  reject("a field on the GPU", survey_gpus().why_none,
         "Hand over a copy in the host's memory, or use a CUDA build on a node with an NVIDIA GPU");
}

int gpu_of_rank(const Comm& comm) {
  ensure(gpu_count() > 0, "there is a GPU to choose");
  return comm.rank_on_host() % gpu_count();
}

}  // namespace ensign
