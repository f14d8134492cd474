#pragma once

#include <span>
#include <string>
#include <vector>

namespace ensign {

/// The processes that share a job; this class itself is a single one. Every rank runs the same job, and makes
/// the same calls from its main thread. Any rank may throw at any point: the others then stop at their next
/// `all_gather`. Starting and stopping MPI is left to whoever passes a Comm in.
class Comm {
 public:
  virtual ~Comm() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  /// This rank's place among those on its host.
  [[nodiscard]] virtual int rank_on_host() const { return 0; }
  /// Only the root writes files and shows progress.
  [[nodiscard]] bool is_root() const { return rank() == 0; }

  /// What each rank passed, by rank.
  virtual std::vector<std::string> all_gather(const std::string& mine) const { return {mine}; }

  // For timing the links. Unlike `all_gather`, these wait for ever for a rank that has failed.
  virtual void all_sum(std::span<double> /*values*/) const {}
  virtual void send(std::span<const double> /*values*/, int /*to*/) const {}
  virtual void receive(std::span<double> /*values*/, int /*from*/) const {}
};

/// Unwinds a rank's job because another's has ended. Only the owner of the Comm should catch it.
class StoppedByOtherRank : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "another rank stopped"; }
};

}  // namespace ensign
