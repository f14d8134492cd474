#include "ensign/scorer.hpp"
#include <optional>
#include <string>
#include <vector>

#include "jobs/field_file.hpp"

namespace {

struct InMemory : Scratch {
  InMemory() {
    FieldFile{}.write(*this / "t.nc");
    file.members = {1, 2, 3};
  }

  [[nodiscard]] ensign::Scorer scorer(const std::string& members = "") const {
    return {{.truth = {*this / "t.nc"}, .regions = {"global", "nh"}, .members = members},
            {file.latitudes, file.longitudes}};
  }

  [[nodiscard]] std::vector<double> values(FieldPoint point) const {
    std::vector<double> all;
    for (const double latitude : file.latitudes) {
      for (const double longitude : file.longitudes) {
        point.latitude = latitude;
        point.longitude = longitude;
        all.push_back(file.variables[0].value(point));
      }
    }
    return all;
  }

  void add(ensign::Scorer& to, double start, double lead, std::optional<int> member = {}) const {
    const std::vector<double> field = values({start, lead, double(member.value_or(0))});
    to.add({{"z_500", {field.data(), field.size()}}},
           {"2025-12-0" + std::to_string(1 + int(start) / 24), lead, {}, member});
  }

  FieldFile file = forecast_file(
      [](const FieldPoint& at) { return at.lead * std::sin(at.start + at.longitude + at.member); });
};

TEST_CASE_METHOD(InMemory, "scorers that share a campaign give the scores of its files") {
  file.write(*this / "f.nc");
  ensign::Scorer waits = scorer();
  ensign::Scorer knows = scorer("1-3");
  for (const int member : {3, 1, 2}) {
    for (const double start : file.starts) {
      for (const double lead : file.leads) add(start < 48 ? waits : knows, start, lead, member);
    }
  }
  knows.save(*this / "part.nc");
  waits.merge(*this / "part.nc");
  CHECK_THROWS_WITH(waits.merge(*this / "part.nc"), Says("count twice"));
  waits.save(*this / "sums.nc");
  const auto expected = run_json(*this, "score --forecast f.nc --truth t.nc --regions global,nh");
  CHECK(run_json(*this, "score --sums sums.nc")["scores"] == expected["scores"]);
  CHECK(nlohmann::json::parse(waits.report().render(ensign::Format::json))["baselines"] ==
        expected["baselines"]);
}

TEST_CASE_METHOD(InMemory, "a scorer refuses what would spoil its sums") {
  ensign::Scorer own = scorer();
  add(own, 0, 2400);
  CHECK_THROWS_WITH(own.report(), Says("nothing was scored") && Says("lacks 1 valid time"));
  add(own, 0, 24);
  CHECK_THROWS_WITH(add(own, 0, 24), Says("given twice"));
  std::vector<double> field = values({24, 24});
  const ensign::FieldView view(field.data(), field.size());
  CHECK_THROWS_WITH(own.add({{"z500", {field.data(), 7}}}, {"2025-12-02", 24}), Says("has 7 cells"));
  CHECK_THROWS_WITH(own.add({{"nothing", view}}, {"2025-12-02", 24}), Says("none of its fields"));
  CHECK_THROWS_WITH(own.add({{"z", view, {500}}}, {"tomorrow", 24}), Says("is not a time"));
  field[30] = NAN;
  CHECK_THROWS_WITH(own.add({{"z", view, {500}}}, {"2025-12-02", 24}), Says("1 missing value"));
  CHECK_THAT(own.report().summary(), Says("from 1 start") && Says("missing at 1 valid time"));
  add(own, 48, 24, 1);
  CHECK_THROWS_WITH(add(own, 48, 24, 1), Says("given twice"));
}

}  // namespace
