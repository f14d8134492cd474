// Prints the tables of docs/methods.md: false alarms, detection and speed of the classic and the exact rule.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <ctime>
#include <exception>
#include <functional>
#include <numeric>
#include <string>

#include "compute/parallel.hpp"
#include "consistency/classic.hpp"
#include "consistency/exact.hpp"
#include "consistency/looks.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "ensign/threads.hpp"
#include "io/netcdf_file.hpp"
#include "stats/distributions.hpp"
#include "stats/moments.hpp"
#include "store/pycect.hpp"
#include "store/reference_file.hpp"

namespace {

using namespace ensign;

struct Means {
  std::vector<std::string> names;
  Matrix values;
  std::vector<double> ulps;
};

/// A PyCECT summary or results file.
Means read_means(const std::string& path) {
  const NetcdfFile file = NetcdfFile::open(path);
  const NetcdfVariable stored = file.variable(file.has_variable("global_mean") ? "global_mean" : "gm");
  const std::vector<double> values = stored.read();
  Means means{file.variable("vars").read_strings(), Matrix(stored.shape()[1], stored.shape()[0]), {}};
  for (std::size_t column = 0; column < means.values.columns(); ++column) {
    for (std::size_t row = 0; row < means.values.rows(); ++row) {
      means.values(row, column) = values[column * means.values.rows() + row];
    }
    const double size = std::abs(means.values(0, column));
    const int bits = stored.type() == NetcdfType::float32 ? 23 : 52;
    means.ulps.push_back(size > 0 ? std::ldexp(1.0, std::ilogb(size) - bits) : 0);
  }
  return means;
}

Matrix read_runs(const std::string& path, const Means& reference) {
  const Means runs = read_means(path);
  if (runs.names != reference.names) reject(path, "its variables are not the reference's", "Check the data");
  return runs.values;
}

struct Trial {
  Matrix reference;
  Matrix candidate;
};

using Draw = std::function<Trial(Random&)>;

Draw held_out(const Matrix& ensemble, std::size_t members, std::size_t runs) {
  return [&ensemble, members, runs](Random& random) {
    const std::vector<std::size_t> rows = random.sample(ensemble.rows(), members + runs);
    return Trial{ensemble.select_rows(std::span(rows).first(members)),
                 ensemble.select_rows(std::span(rows).last(runs))};
  };
}

Draw changed(const Matrix& ensemble, std::size_t members, const Matrix& change) {
  return [&ensemble, &change, members](Random& random) {
    Matrix reference = ensemble.select_rows(random.sample(ensemble.rows(), members));
    return Trial{std::move(reference), change.select_rows(random.sample(change.rows(), 3))};
  };
}

using Noise = double (*)(Random&);

double normal(Random& random) {
  return random.normal();
}
double few_values(Random& random) {
  return std::round(0.4 * random.normal());
}
double lognormal(Random& random) {
  return std::exp(random.normal());
}
double student3(Random& random) {
  const std::array z{random.normal(), random.normal(), random.normal(), random.normal()};
  return z[0] / std::hypot(z[1], z[2], z[3]);  // of variance 1
}

/// Independent features, the first of them normal and shifted in the candidate.
Draw generated(Noise noise, std::size_t members, std::size_t runs, std::size_t features, double shift) {
  return [=](Random& random) {
    Trial trial{Matrix(members, features), Matrix(runs, features)};
    for (Matrix* matrix : {&trial.reference, &trial.candidate}) {
      std::generate_n(matrix->data(), matrix->rows() * features, [&] { return noise(random); });
      for (std::size_t row = 0; row < matrix->rows(); ++row) {
        (*matrix)(row, 0) = random.normal() + (matrix == &trial.candidate ? shift : 0);
      }
    }
    return trial;
  };
}

using Rule = std::function<bool(const Trial&)>;

Rule exact(const std::vector<double>& ulps) {
  return [ulps](const Trial& trial) {
    std::vector<std::size_t> fields(ulps.size());
    std::iota(fields.begin(), fields.end(), 0);
    return exact_test(trial.reference, trial.candidate,
                      {.sigma_floor = ulps, .fields = fields, .explain = false})
        .failed;
  };
}

Rule classic(const ClassicOptions& options) {
  return [options](const Trial& trial) {
    const ClassicFit fit = fit_classic(trial.reference, options);
    return judge_classic(fit, classic_scores(fit, trial.candidate), std::array<std::size_t, 3>{0, 1, 2})
        .failed;
  };
}

double failing_share(const Draw& draw, const Rule& rule, std::size_t draws) {
  std::atomic<std::size_t> failed = 0;
  parallel_for(draws, [&](std::size_t index) {
    Random random(index, "draws");
    if (rule(draw(random))) ++failed;
  });
  return real(failed) / real(draws);
}

std::string false_alarms(const Draw& draw, const Rule& rule, std::size_t draws) {
  const double share = failing_share(draw, rule, draws);
  const RateInterval interval = binomial_interval(share * real(draws), real(draws));
  return fmt::format("{:.2f}% ({:.2f} to {:.2f})", 100 * share, 100 * interval.low, 100 * interval.high);
}

constexpr ClassicOptions mpas_defaults{26, 2.0};

void print_false_alarms(const std::string& data, std::size_t draws) {
  fmt::print("| false alarms, {} draws | members | classic | exact |\n| --- | --- | --- | --- |\n", draws);
  for (const std::string file : {"mpas/reference_430.nc", "cam/reference_801.nc"}) {
    const Means ensemble = read_means(data + file);
    const Rule old_rule = classic(file.starts_with("mpas") ? mpas_defaults : ClassicOptions{});
    for (const std::size_t members : {30, 60, 120, 200, 350}) {
      const Draw draw = held_out(ensemble.values, members, 3);
      fmt::print("| {} | {} | {} | {} |\n", file, members,
                 members > ensemble.names.size() ? false_alarms(draw, old_rule, draws) : "not valid",
                 false_alarms(draw, exact(ensemble.ulps), draws));
    }
  }
}

void print_detection(const std::string& data, std::size_t draws) {
  fmt::print(
      "\n| detection, {} draws | classic, 200 members | exact, 200 | exact, 30 |\n| --- | --- | --- | --- "
      "|\n",
      draws);
  using Shares = std::array<double, 3>;
  const auto print = [](const std::string& name, const Shares& shares) {
    fmt::print("| {} | {:.3f} | {:.3f} | {:.3f} |\n", name, shares[0], shares[1], shares[2]);
  };
  const auto detect = [&](const Means& ensemble, const std::string& folder, const std::string& name) {
    const Matrix runs = read_runs(data + folder + name + ".nc", ensemble);
    const Shares shares{failing_share(changed(ensemble.values, 200, runs), classic(mpas_defaults), draws),
                        failing_share(changed(ensemble.values, 200, runs), exact(ensemble.ulps), draws),
                        failing_share(changed(ensemble.values, 30, runs), exact(ensemble.ulps), draws)};
    print(name, shares);
    return shares;
  };
  const Means ensemble = read_means(data + "mpas/reference_430.nc");
  Shares mean{};
  for (const char* name : {"coef_3rd_order_plus1pct", "epssm_plus1pct", "xnutr_plus1pct", "zd_plus0.1pct"}) {
    const Shares shares = detect(ensemble, "mpas/changes/", name);
    for (std::size_t rule = 0; rule < mean.size(); ++rule) mean[rule] += shares[rule] / 4;
  }
  print("**mean of these four**", mean);
  for (const char* name :
       {"coef_3rd_order_plus10pct", "epssm_plus10pct", "xnutr_plus10pct", "zd_plus10pct", "new_machine",
        "new_machine_no_fma", "gnu_compiler", "core_count", "opt_level", "single_precision"}) {
    detect(ensemble, "mpas/changes/", name);
  }
  const Means before_bug = read_means(data + "mpas/bug_reference.nc");
  for (const char* name : {"bug_runs", "bug_fixed_runs"}) detect(before_bug, "mpas/", name);
}

/// With 30 members, and runs added from 3 up to 12 as `verify` adds them. Without a `change`, the runs are
/// other members.
std::string added_runs_row(const std::string& ensemble_file, const std::string& change, std::size_t draws) {
  constexpr std::size_t members = 30;
  constexpr std::size_t most_runs = 12;
  const Reference ensemble = read_reference(ensemble_file);
  const auto changed_runs = change.empty() ? std::vector<Reduction>() : read_pycect_runs(change).value();
  std::atomic<std::size_t> failed = 0;
  std::atomic<std::size_t> runs = 0;
  parallel_for(draws, [&](std::size_t index) {
    Random random(index, "draws");
    const auto rows = random.sample(ensemble.members.runs.size(), members + most_runs);
    const auto picks = random.sample(std::max(changed_runs.size(), most_runs), most_runs);
    Reference reference{.members = {ensemble.members.layout}};
    for (const std::size_t row : std::span(rows).first(members))
      reference.members.runs.push_back(ensemble.members.runs[row]);
    const Judgement judgement = judge_in_looks(reference, {}, 3, most_runs, [&](std::size_t count) {
      Candidate candidate;
      for (std::size_t run = 0; run < count; ++run)
        reference.admit(change.empty()
                            ? Reduction{ensemble.members.layout, ensemble.members.runs[rows[members + run]]}
                            : changed_runs[picks[run]],
                        candidate);
      return candidate;
    });
    failed += judgement.passed() ? 0 : 1;
    runs += judgement.runs;
  });
  return fmt::format("{} of {} | {:.1f}", failed.load(), draws, real(runs) / real(draws));
}

void print_added_runs(const std::string& data, std::size_t draws) {
  fmt::print("\n| 30 members, 3 to 12 runs | failed | mean runs |\n| --- | --- | --- |\n");
  for (const char* name : {"coef_3rd_order_plus1pct", "epssm_plus1pct", "xnutr_plus1pct", "zd_plus0.1pct"})
    fmt::print(
        "| {} | {} |\n", name,
        added_runs_row(data + "mpas/reference_430.nc", data + "mpas/changes/" + name + ".nc", draws / 4));
  for (const char* file : {"mpas/reference_430.nc", "cam/reference_801.nc"})
    fmt::print("| other members of {} | {} |\n", file, added_runs_row(data + file, "", 2 * draws));
}

void print_hard_cases(std::size_t draws) {
  struct Case {
    const char* name;
    Noise noise;
    std::size_t members, runs, features;
  };
  fmt::print(
      "\n| generated features, {} draws | members | runs | false alarms | one feature 5 sigma off |\n"
      "| --- | --- | --- | --- | --- |\n",
      draws);
  for (const Case& hard : {Case{"normal", normal, 10, 3, 40},
                           {"normal", normal, 200, 1, 40},
                           {"normal", normal, 60, 30, 40},
                           {"normal", normal, 60, 3, 2000},
                           {"Student, 3 degrees", student3, 30, 3, 40},
                           {"Student, 3 degrees", student3, 200, 3, 40},
                           {"Student, 3 degrees", student3, 60, 30, 40},
                           {"Student, 3 degrees", student3, 60, 3, 2000},
                           {"lognormal", lognormal, 60, 3, 40},
                           {"three values", few_values, 30, 3, 40}}) {
    std::vector<double> steps(hard.features, hard.noise == few_values ? 1 : 0);
    steps.front() = 0;
    const auto draw = [&](double shift) {
      return generated(hard.noise, hard.members, hard.runs, hard.features, shift);
    };
    fmt::print("| {} {} | {} | {} | {} | {:.2f} |\n", hard.features, hard.name, hard.members, hard.runs,
               false_alarms(draw(0), exact(steps), draws), failing_share(draw(5), exact(steps), draws / 10));
  }
}

void print_speed() {
  set_threads(1);
  fmt::print("\n| members | features | runs | CPU time of one test |\n| --- | --- | --- | --- |\n");
  for (const auto [members, features, runs] :
       {std::array<std::size_t, 3>{200, 43, 3}, {200, 43, 30}, {1800, 250, 3}, {200, 5000, 3}}) {
    Random random(1);
    const Trial trial = generated(normal, members, runs, features, 0)(random);
    std::vector<double> times;
    for (int repeat = 0; repeat < 7; ++repeat) {
      const std::clock_t start = std::clock();
      exact_test(trial.reference, trial.candidate);
      times.push_back(1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    fmt::print("| {} | {} | {} | {:.1f} ms |\n", members, features, runs, quantile_of(times, 0.5));
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.empty() || arguments.size() > 3) {
    fmt::print(stderr, "usage: rules_table DATA_FOLDER [DRAWS [alarms|detection|added|hard|speed]]\n");
    return 2;
  }
  const std::string data = arguments[0] + "/";
  const std::size_t draws = arguments.size() > 1 ? std::stoul(arguments[1]) : 2000;
  const auto wanted = [&](const char* table) { return arguments.size() < 3 || arguments[2] == table; };
  if (wanted("alarms")) print_false_alarms(data, draws);
  if (wanted("detection")) print_detection(data, draws / 4);
  if (wanted("added")) print_added_runs(data, draws);
  if (wanted("hard")) print_hard_cases(draws / 2);
  if (wanted("speed")) print_speed();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
