#include "features/ranks.hpp"

#include <cstdint>
#include <functional>
#include <string>
namespace ensign {

void Ranks::send_whole(const std::string& bytes, int to) const {
  const std::uint64_t size = bytes.size();
  send(&size, sizeof size, to);
  send(bytes.data(), size, to);
}

std::string Ranks::receive_whole(int from) const {
  std::uint64_t size = 0;
  receive(&size, sizeof size, from);
  std::string bytes(size, '\0');
  receive(bytes.data(), size, from);
  return bytes;
}

std::string Ranks::from_root(const std::function<std::string()>& work) const {
  if (count == 1) return work();
  std::string reply;  // its last byte says whether it is a result or a message
  try {
    if (rank == 0) reply = work() + '+';
  } catch (const std::exception& error) {
    reply = error.what() + std::string(1, '-');
  }
  for (int distance = 1; distance < count; distance *= 2) {
    if (rank < distance && rank + distance < count) send_whole(reply, rank + distance);
    if (rank >= distance && rank < 2 * distance) reply = receive_whole(rank - distance);
  }
  const bool failed = reply.back() == '-';
  reply.pop_back();
  if (failed) throw Error(reply);
  return reply;
}

}  // namespace ensign
