#pragma once

#include <filesystem>
#include <string>

#include "run/launcher.hpp"

// One member as a task of a job array. The compute node needs a shell and coreutils, but not ensign.
namespace ensign {

/// A shell script that runs the member and leaves its status, its times and the node's facts beside its log.
std::string slurm_task_script(const Recipe& recipe);

bool slurm_task_left_result(const std::filesystem::path& directory);

/// Whether a task in this state of Slurm's is over.
bool is_final_slurm_state(const std::string& state);

/// `state` is empty where Slurm has forgotten the job; `messages` is the task's output file.
Ending slurm_task_ending(std::string state, const std::filesystem::path& directory,
                         const std::filesystem::path& messages);

}  // namespace ensign
