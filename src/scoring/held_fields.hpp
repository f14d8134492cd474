#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include "data/dataset.hpp"
#include "ensign/scorer.hpp"

// A caller's arrays, copied and made a Dataset.
namespace ensign {

/// Rejects coordinates that make no grid.
Grid grid_from(const GridCoordinates& coordinates);

/// The fields of one start and lead time, with as many members as have come.
class HeldFields {
 public:
  /// `name` is for messages. A single forecast has no `member`. Takes all the fields or none.
  void add(const std::string& name, const std::vector<ScorerField>& fields, std::optional<int> member,
           std::size_t cells);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool empty() const { return variables_.empty(); }
  /// Removes and returns the variables that have this many members.
  HeldFields take_whole(std::size_t members);
  /// It reads from this object.
  [[nodiscard]] Dataset as_dataset(const std::string& name, const std::shared_ptr<const Grid>& grid,
                                   const TimeStep& step) const;

 private:
  /// One level after another, as doubles only where floats would round them.
  struct Values {
    std::vector<double> doubles;
    std::vector<float> floats;
  };
  struct HeldVariable {
    std::string units;
    bool is_ensemble = false;
    bool is_double = false;
    std::size_t bytes = 0;
    std::map<int, Values> members;
  };
  using NameAndLevels = std::pair<std::string, std::vector<double>>;

  static Values copy_of(const FieldView& field);

  std::map<NameAndLevels, HeldVariable> variables_;
  std::size_t bytes_ = 0;
};

}  // namespace ensign
