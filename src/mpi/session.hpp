#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compute/comm.hpp"

namespace ensign {

/// The life of MPI in the program, and the Comm that its jobs get. It starts MPI only where a launcher
/// started several processes. Every exchange says whether its sender is still at work, so a rank that has
/// failed can answer whatever exchange the others have reached, and none waits for ever.
class RankSession final : public Comm {
 public:
  /// Ranks whose arguments or working directories differ have jobs of their own, and share nothing.
  void start(const std::vector<std::string>& arguments);

  /// Why several processes will each do the whole job, or nothing.
  [[nodiscard]] const std::string& warning() const { return warning_; }

  /// Runs `job` on every rank if it is `shared`, and otherwise on the root, as if there were no other.
  /// Returns once it has succeeded everywhere.
  void run(bool shared, const std::function<void(const Comm&)>& job) const;

  struct Ending {
    int status = 0;
    std::string error;
    bool stopped = false;  // by another rank

    void serialize(auto& archive) { archive(status, error, stopped); }
  };
  /// Every rank calls this once, last. All get the first rank's error, or if there is none, the root's
  /// status.
  [[nodiscard]] Ending agree(Ending mine) const;

  [[nodiscard]] int rank() const override { return world_->rank(); }
  [[nodiscard]] int size() const override { return world_->size(); }
  [[nodiscard]] int rank_on_host() const override { return rank_on_host_; }
  std::vector<std::string> all_gather(const std::string& mine) const override;
  void all_sum(std::span<double> values) const override { world_->all_sum(values); }
  void send(std::span<const double> values, int to) const override { world_->send(values, to); }
  void receive(std::span<double> values, int from) const override { world_->receive(values, from); }

 private:
  std::unique_ptr<Comm> world_ = std::make_unique<Comm>();
  std::string warning_;
  int rank_on_host_ = 0;
  int sharing_cores_ = 1;
};

}  // namespace ensign
