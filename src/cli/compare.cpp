#include "ensign/compare.hpp"

#include "cli/commands.hpp"
#include "consistency/precision.hpp"
#include "jobs/shared_jobs.hpp"

namespace ensign::cli {

void declare_compare(Command& command) {
  auto& options = command.options<CompareOptions>();
  command.purpose = "Compare two ensembles in every grid cell, with maps";
  command.details =
      "mann-whitney is the test of Zeman and Schaer, with a verdict from permuting whole members. ks is "
      "Kolmogorov-Smirnov with Benjamini-Hochberg, and pop-ect judges single ocean runs by their z-scores.";
  command.examples = {
      "ensign compare --reference cpu/*.nc --candidate gpu/*.nc --maps maps.nc --html report.html",
      "ensign compare --reference cpu/*.nc --control cpu2/*.nc --candidate gpu/*.nc --memory 4G",
      "ensign compare --test pop-ect --reference ensemble/*.nc --candidate run.nc --vars TEMP,SSH"};
  command.judges = true;
  command.option("-r,--reference RUN", options.reference, "Perturbed runs of the accepted build").required();
  command.option("-c,--candidate RUN", options.candidate, "Perturbed runs of the changed build").required();
  command.option("--control RUN", options.control,
                 "More runs of the accepted build; by default the reference is split");
  command.option("--test NAME", options.test, "The test in each cell")
      .choices({"mann-whitney", "ks", "pop-ect"});
  command.option("-o,--maps FILE", options.maps, "Write each cell's result as NetCDF");
  command.option("--alpha P", options.alpha, "The verdict's false-alarm rate");
  command.option("--cell-alpha P", options.cell_alpha,
                 "The level of each cell's test; for ks, the false discovery rate");
  command.option("--subsamples N", options.subsamples, "How many subsamples are tested");
  command.option("--subsample-size N", options.subsample_size,
                 "Runs in each; by default 20, or 2/5 of a smaller ensemble");
  command.option("--permutations N", options.permutations,
                 "Relabellings for the verdict; by default 1000, or 5 / alpha");
  command.option("--seed N", options.seed, "Seeds the subsamples and relabellings");
  command.option("--z-limit Z", options.z_limit, "pop-ect: how many sigma a cell may be off");
  command.option("--pass-share S", options.pass_share, "pop-ect: the share of cells that must be within it");
  command
      .option("--time T", options.times,
              "Output times: an index from 0, a lead time (6h), a date or last; by default all")
      .commas();
  command.option("--variables,--vars V", options.variables, "Only these variables; patterns are allowed")
      .commas();
  command
      .option("--exclude V", options.exclude,
              "Variables or patterns to leave out, or a PyCECT exclude list (.json)")
      .commas();
  command.option(
      "--mask V", options.mask,
      "Only cells where this variable is positive; for pop-ect by default REGION_MASK's open ocean, or none");
  command
      .option("--precision TYPE", options.precision,
              "The candidate's arithmetic, for rounding bounds; by default as stored")
      .choices(precision_names());
  command.option("--grid FILE", options.grid_file, "Cell positions, for output that lacks them");
  command.option("--device NAME", options.device, "Where cells are tested").choices({"auto", "cpu", "cuda"});
  command.option("--memory SIZE", options.memory,
                 "For the fields that a process holds at a time, such as 200M or 4G");
  command.run_shared = [&options](const Comm& comm) { return compare(options, comm); };
}

}  // namespace ensign::cli
