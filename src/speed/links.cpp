#include "speed/links.hpp"

#include <fmt/core.h>

#include <array>
#include <set>
#include <span>

#include "core/text.hpp"
#include "speed/rates.hpp"

namespace ensign {
namespace {

constexpr std::array<std::size_t, 4> message_bytes{8, 512, 32U << 10U, 2U << 20U};

/// By message size, the best time of one `exchange`, in microseconds. Each rank that takes part makes
/// the same number of calls.
template <class Exchange>
std::vector<double> time_messages(std::vector<double>& buffer, const Exchange& exchange) {
  std::vector<double> times;
  for (const std::size_t bytes : message_bytes) {
    const int repeats = bytes < 1024 ? 16 : 2;
    const std::span message(buffer.data(), bytes / sizeof(double));
    double best = std::numeric_limits<double>::infinity();
    for (int batch = 0; batch < 12; ++batch) {
      best = std::min(best, seconds_for([&] {
                        for (int repeat = 0; repeat < repeats; ++repeat) exchange(message);
                      }));
    }
    times.push_back(1e6 * best / repeats);
  }
  return times;
}

void add_link_readings(Reading reading, const std::vector<double>& times, std::vector<Reading>& readings) {
  for (std::size_t size = 0; size < times.size(); ++size) {
    reading.kind.bytes = message_bytes[size];
    reading.value = times[size];
    readings.push_back(reading);
  }
}

std::vector<double> time_one_way(const Comm& comm, std::vector<double>& buffer, int from, int to) {
  std::vector<double> times = time_messages(buffer, [&](std::span<double> message) {
    if (comm.rank() == from) {
      comm.send(message, to);
      comm.receive(message, to);
    } else {
      comm.receive(message, from);
      comm.send(message, from);
    }
  });
  for (double& round_trip : times) round_trip /= 2;
  return times;
}

}  // namespace

std::vector<Reading> measure_links(const Comm& comm, const std::vector<std::string>& hosts) {
  const int ranks = comm.size();
  if (ranks == 1) return {};
  std::vector<Reading> readings;
  std::vector<double> buffer(message_bytes.back() / sizeof(double));
  // A pair at a time, while the others sleep. Each gather also makes sure that no partner has failed.
  for (int from = 0; from < (ranks == 2 ? 1 : ranks); ++from) {
    comm.all_gather({});
    const int to = (from + 1) % ranks;
    if (comm.rank() != from && comm.rank() != to) continue;
    const std::vector<double> times = time_one_way(comm, buffer, from, to);
    if (comm.rank() != from) continue;
    add_link_readings(
        {{"link", hosts[from] == hosts[to] ? "within a host" : "between hosts", "point_to_point"},
         fmt::format("rank {} on {} to rank {} on {}", from, hosts[from], to, hosts[to]),
         from},
        times, readings);
  }

  comm.all_gather({});
  const std::vector<double> times =
      time_messages(buffer, [&](std::span<double> message) { comm.all_sum(message); });
  if (comm.is_root()) {
    const std::size_t host_count = std::set(hosts.begin(), hosts.end()).size();
    const std::string spread = fmt::format("{} ranks on {}", ranks, counted(host_count, "host"));
    add_link_readings({{"link", spread, "allreduce"}, "all ranks"}, times, readings);
  }
  return readings;
}

}  // namespace ensign
