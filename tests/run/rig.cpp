#include "rig.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <utility>

#include "gate/config/config.hpp"
#include "system/files.hpp"

using namespace ensign;

void Rig::configure(const std::string& build, const std::string& more, const std::string& reference) const {
  write("ensign.toml", "[reference]\namplitude = 1e-4\n" + reference + "\n" + more +
                           "\n[builds.m]\noutput = 'out*'\n" + build + "\n");
}

void Rig::configure_script(const std::string& script, const std::string& build,
                           const std::string& more) const {
  write("model.sh", "HERE=$3\necho $1 >> \"$HERE/calls\"\n" + script + "\n");
  configure("command = ['sh', 'model.sh', '{member}', '{seed}', '{config_dir}']\n" + build, more);
}

Batch Rig::batch(std::size_t members) {
  Batch batch{.name = "test", .reduction = "text"};
  for (std::size_t number = 0; number < members; ++number) {
    batch.members.push_back(
        {"member-" + std::to_string(number), number, static_cast<int>(100 + number), 1e-4});
  }
  batch.reduce = [](const Member&, const std::vector<std::string>& outputs) {
    std::string text;
    for (const std::string& output : outputs) text += read_bytes(output);
    if (text.starts_with("garbage")) throw Error("it is garbage");
    return text;
  };
  return batch;
}

std::vector<Outcome> Rig::run(const Batch& batch) const {
  Config config = read_config(*this / "ensign.toml");
  config.run.resume = resume;
  return Runner(config.run).run(config.build("m").run, batch);
}

pid_t Rig::run_apart(std::size_t members) const {
  const pid_t process = fork();
  if (process != 0) return process;
  try {
    const auto finished = [](const Outcome& outcome) { return outcome.state == Outcome::State::finished; };
    _exit(std::ranges::all_of(run(members), finished) ? 0 : 1);
  } catch (const Interrupted&) {
    _exit(130);
  } catch (...) {
    _exit(1);
  }
}

std::size_t Rig::new_calls() const {
  const auto calls = has("calls") ? static_cast<std::size_t>(std::ranges::count(read("calls"), '\n')) : 0;
  return calls - std::exchange(calls_seen_, calls);
}

bool Rig::has(const std::string& name) const {
  return std::filesystem::exists(*this / name);
}

bool Rig::is_gone(const std::string& pid_file) const {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(std::stoi(read(pid_file))) + "/stat"), line);
  return line.empty() || line.find(") Z ") != std::string::npos;
}

bool eventually(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 3000 && !holds(); ++tries) usleep(20'000);
  return holds();
}

int finish(pid_t process, int signal) {
  if (signal != 0) kill(process, signal);
  int status = 0;
  waitpid(process, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
