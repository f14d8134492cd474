#include "cli/scoring_options.hpp"

namespace ensign::cli {

void declare_scoring_options(Command& command, ScoringSetup& setup) {
  command.judges = true;
  command.has_csv = true;
  command.option(
      "--truth PATH", setup.truth,
      "Analyses, observations (CSV, BUFR, CF stations) or both: files, directories, globs or URLs");
  command.option("--climatology PATH", setup.climatology, "For ACC, activity and the climatology baseline");
  command
      .option("--vars,--variables NAME", setup.variables,
              "Names or patterns; by default all that the truth has too")
      .commas();
  command
      .option("--levels LEVEL", setup.levels,
              "Levels, pressures in hPa; by default all that the truth has too")
      .commas();
  command.option("--lead-hours HOURS", setup.lead_hours, "Lead times; by default all").commas();
  command
      .option("--regions NAME", setup.regions,
              "global (the default), nh, sh, tropics, europe... or all; NAME=SOUTH:NORTH:WEST:EAST; "
              "NAME=MASK_FILE[:VARIABLE]")
      .commas();
  command.option("--convention NAME", setup.convention, "Whose weights and ACC; by default wb2")
      .choices({"wb2", "wbx", "wmo"});
  command.option("--regrid DEGREES", setup.regrid,
                 "Score on a regular grid of this spacing, not on the coarser one");
  command
      .option("--map FORECAST=TRUTH", setup.map,
              "Pair variables by these names; TRUTH@LEVEL also sets the level")
      .commas();
  command.option(
      "--thresholds NAME=VALUES", setup.thresholds,
      "Events at or above these values, in the truth's units, as in tp=1,10; rain has 0.2, 1, 5 and 10 mm");
  command.option("--sampling NAME", setup.sampling, "How a grid is read at stations")
      .choices({"nearest", "bilinear"});
  command.option("--orography FILE", setup.orography,
                 "The model's terrain, to move 2 m temperature to the stations' heights");
  command.flag("--same-period", setup.same_period,
               "Take a sum or mean that states no period to have that of its partner");
  command.option("--grid FILE", setup.grid_file, "Cell positions and areas for files that lack them");
  command.option("--start TIME", setup.start, "When the forecast started, if its files don't say");
  command.flag("--analyses", setup.analyses,
               "Take every time of such files for a start of its own, at lead time 0");
  command.option("--members LIST", setup.members,
                 "The ensemble's members by number, as in 1-9,12; by default all");
  command.option("--truth-member N", setup.truth_member, "The member of the truth to score against");
  command.flag("--allow-missing", setup.allow_missing, "Score the rest of a forecast that has holes");
  command.flag("--no-persistence", setup.persistence, "Leave out the persistence baseline, and read less",
               false);
  command.option("--device NAME", setup.device, "Where ensembles are scored")
      .choices({"auto", "cpu", "cuda"});
}

}  // namespace ensign::cli
