#include "ensign/summarize.hpp"

#include "cli/commands.hpp"
#include "cli/feature_options.hpp"
#include "jobs/shared_jobs.hpp"

namespace ensign::cli {

void declare_summarize(Command& command) {
  auto& options = command.options<SummarizeOptions>();
  command.purpose = "Make a reference from existing output";
  command.details =
      "Each RUN is one member: a file, a Zarr store, or a directory of its files. A file with a member "
      "dimension counts as that many runs. Without --time, up to eight output times are used, the earliest "
      "among them.";
  command.examples = {"ensign summarize ensemble/*.nc -o reference.nc",
                      "ensign summarize fp64/*.nc --trusted fp32/*.nc -o reference.nc"};
  command.option("RUN", options.runs, "The members' output").required();
  command.option("-o,--output FILE", options.output, "The reference to write").required();
  command.option("--trusted RUN", options.trusted,
                 "Runs of a build that differs by rounding alone, with the first 12 members' seeds");
  declare_feature_options(command, options.features);
  command.option("--unperturbed RUN", options.unperturbed,
                 "Also store what the tolerance rule needs, measured from this run");
  command.option("--format NAME", options.format, "The file's layout").choices({"ensign", "pycect"});
  command.option("--model NAME", options.model, "Which of PyCECT's layouts; by default told from the grid")
      .choices({"cam", "mpas"});
  command.run_shared = [&options](const Comm& comm) { return summarize(options, comm); };
}

}  // namespace ensign::cli
