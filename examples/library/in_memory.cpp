// Gates a model that is linked with ensign's core, and writes no file.
#include <ensign/consistency.hpp>
#include <iostream>
#include <random>

// Heat spreads along 8 circles of latitude, and leaks away.
ensign::RecordedRun run_model(unsigned seed, double cooling) {
  ensign::GridCoordinates grid{.latitudes = {-70, -50, -30, -10, 10, 30, 50, 70}};
  for (int column = 0; column < 12; ++column) grid.longitudes.push_back(30 * column);
  ensign::Recorder recorder("seed " + std::to_string(seed), grid);

  std::mt19937 random(seed);
  std::uniform_real_distribution<double> perturbation(-1e-6, 1e-6);
  std::vector<double> t(96);
  for (double& value : t) value = 280 * (1 + perturbation(random));
  for (std::size_t step = 1; step <= 4; ++step) {
    const std::vector<double> before = t;
    for (std::size_t cell = 0; cell < t.size(); ++cell) {
      const double east = before[cell / 12 * 12 + (cell + 1) % 12];
      t[cell] += 0.1 * (east - before[cell]) - cooling * (before[cell] - 250);
    }
    recorder.add("t", {t.data(), t.size()}, step, "K");
  }
  return recorder.finish();
}

int main() try {
  std::vector<ensign::RecordedRun> members;
  for (unsigned seed = 1; seed <= 30; ++seed) members.push_back(run_model(seed, 0.01));
  const ensign::ReferenceEnsemble reference(members);

  for (const double cooling : {0.01, 0.01001}) {
    const ensign::TestResult result =
        reference.test({run_model(101, cooling), run_model(102, cooling), run_model(103, cooling)});
    std::cout << (result.verdict == ensign::Verdict::pass ? "pass: " : "fail: ") << result.summary << '\n';
  }
} catch (const ensign::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
