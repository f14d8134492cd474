// The program's frame round a job that does as it is told, so that every way of ending can be tested.
#include <csignal>

#include "cli/program.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/content.hpp"
#include "report/csv.hpp"

namespace ensign::cli {
namespace {

struct JudgeOptions {
  std::string ending = "pass";
  std::vector<std::string> runs;
  std::filesystem::path reference;
  std::vector<std::string> builds;
  std::vector<double> levels{500};
  std::vector<std::string> yardstick;
  std::optional<std::size_t> pcs;
  double alpha = 0.005;
  bool strict = false;
};

Report judge(const JudgeOptions& options) {
  if (options.ending == "reject") reject("run.nc", "it is cut short", "Copy it again");
  ensure(options.ending != "bug", "there is no bug");
  if (options.ending == "killed") std::raise(SIGKILL);
  const Verdict verdict = options.ending == "pass"   ? Verdict::pass
                          : options.ending == "fail" ? Verdict::fail
                                                     : Verdict::error;
  Report::Content content{.command = "judge", .title = "Judge", .verdict = verdict, .summary = "As told."};
  content.json["got"] =
      fmt::format("{}|{}|{}|{}|{}|{}|{}|{}", join(options.runs, " "), options.reference.string(),
                  join(options.builds, " "), options.levels.back(), join(options.yardstick, " "),
                  options.pcs.value_or(0), options.alpha, options.strict);
  content.csv = csv_row({"alpha", options.alpha});
  return Report(std::move(content));
}

void declare_judge(Command& command) {
  auto& options = command.options<JudgeOptions>();
  command.purpose = "End as told";
  command.examples = {"ensign judge --ending fail a.nc"};
  command.judges = true;
  command.has_csv = true;
  command.option("RUN.nc", options.runs, "Runs").required();
  command.option("-r,--reference FILE", options.reference, "Reference");
  command.option("--ending HOW", options.ending, "How to end")
      .choices({"pass", "fail", "inconclusive", "reject", "bug", "killed"});
  command.option("--build NAME", options.builds, "Builds").repeated();
  command.option("--levels L", options.levels, "Levels").commas();
  command.option("--yardstick RUN", options.yardstick, "Yardstick");
  command.option("--pcs N", options.pcs, "Components");
  command.option("--alpha P", options.alpha, "Level");
  command.flag("--strict", options.strict, "Be strict");
  command.run = [&options] { return judge(options); };
}

}  // namespace
}  // namespace ensign::cli

int main(int argc, char** argv) {
  std::vector<ensign::cli::Command> commands;
  ensign::cli::declare_judge(commands.emplace_back(ensign::cli::Command{.name = "judge"}));
  return ensign::cli::run_program(std::move(commands), {argv + 1, argv + argc});
}
