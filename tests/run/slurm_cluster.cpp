#include "slurm_cluster.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "rig.hpp"

namespace {

constexpr const char* slurm_conf = R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={1}
SlurmdPort={2}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={0}munge.socket
SlurmUser=root
StateSaveLocation={0}state
SlurmdSpoolDir={0}spool
SlurmctldPidFile={0}slurmctld.pid
SlurmdPidFile={0}slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 State=UNKNOWN
PartitionName=short Nodes=localhost Default=YES State=UP
)";

std::string find_daemon(const std::string& name) {
  return ensign::find_on_path(name, ensign::inherited_environment()["PATH"] + ":/usr/sbin");
}

/// Binds a socket to a loopback port that the kernel finds free.
int reserve_port(const ensign::Descriptor& socket) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket.number(), general, size) != 0 || getsockname(socket.number(), general, &size) != 0) {
    throw std::runtime_error("no port is free");
  }
  return ntohs(address.sin_port);
}

std::string conf_for(const std::string& directory) {
  const ensign::Descriptor controller(socket(AF_INET, SOCK_STREAM, 0));
  const ensign::Descriptor node(socket(AF_INET, SOCK_STREAM, 0));
  return fmt::format(slurm_conf, directory, reserve_port(controller), reserve_port(node));
}

}  // namespace

bool SlurmCluster::is_possible() {
  for (const char* name : {"munged", "slurmctld", "slurmd", "sbatch"}) {
    if (find_daemon(name).empty()) return false;
  }
  return geteuid() == 0;
}

SlurmCluster::SlurmCluster() {
  setenv("SLURM_CONF", files_.write("slurm.conf", conf_for(files_ / "")).c_str(), 1);
  files_.shell(
      "chmod 755 . && mkdir state spool && head -c 128 /dev/urandom > munge.key && chmod 600 munge.key");
  start({"munged", "--foreground", "--socket=" + files_ / "munge.socket",
         "--key-file=" + files_ / "munge.key", "--pid-file=" + files_ / "munge.pid",
         "--seed-file=" + files_ / "munge.seed"});
  eventually([&] { return std::filesystem::exists(files_ / "munge.socket"); });
  start({"slurmctld", "-D"});
  start({"slurmd", "-D", "-N", "localhost"});
  if (!eventually([&] { return ask("sinfo -h -o %t") == "idle\n"; })) {
    throw std::runtime_error("Slurm did not start:\n" + ask("tail *.log"));
  }
}

SlurmCluster::~SlurmCluster() {
  for (const auto& daemon : daemons_) daemon->stop();
  unsetenv("SLURM_CONF");
}

void SlurmCluster::start(std::vector<std::string> arguments) {
  const ensign::Descriptor log = ensign::create_log(files_ / (arguments[0] + ".log"));
  arguments[0] = find_daemon(arguments[0]);
  daemons_.push_back(std::make_unique<ensign::Process>(
      ensign::Command{arguments, files_ / "", ensign::inherited_environment()}, log));
}
