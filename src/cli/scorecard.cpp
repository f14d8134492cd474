#include "ensign/scorecard.hpp"

#include "cli/scoring_options.hpp"
#include "jobs/shared_jobs.hpp"

namespace ensign::cli {

void declare_scorecard(Command& command) {
  auto& options = command.options<ScorecardOptions>();
  SignOffRule& rule = options.rule;
  command.purpose = "Judge whether a candidate forecasts as well as its control, season by season";
  command.details =
      "It passes when every headline score is shown to be within its margin. It fails when any score, "
      "headline or not, "
      "is shown to be beyond: in any region, and bias, activity, spread and the rain scores too. Otherwise "
      "it is "
      "inconclusive (exit status 2), and says how many starts or seeds would decide.";
  command.examples = {
      "ensign scorecard --control old/ --candidate new/ --truth era5.zarr --climatology clim.nc --html "
      "card.html",
      "ensign scorecard --control old-*.sums.nc --candidate new-*.sums.nc --require all --pool",
      "ensign scorecard --control old/ --candidate new/ --truth era5.zarr synop.csv --margin "
      "rmse:::96-=0.02"};
  command
      .option("--control PATH", options.control, "The accepted version's forecasts, or files of their sums")
      .required();
  command.option("--candidate PATH", options.candidate, "The new version's").required();
  command.option("--control-name NAME", options.control_name, "For the card; by default its path");
  command.option("--candidate-name NAME", options.candidate_name, "Likewise");
  declare_scoring_options(command, options.setup);
  command.option("--rmse-margin FRACTION", rule.rmse_margin,
                 "The accepted relative rise of RMSE, MAE and CRPS");
  command.option("--acc-margin DROP", rule.acc_margin, "The accepted drop of ACC");
  command
      .option("--margin SCORE=MARGIN", rule.margins,
              "Margins of particular scores, as in rmse:z:500:96-240=0.03 or bias=0.1")
      .commas();
  command.option("--rerun PATH", options.rerun,
                 "A perturbed rerun of the control, whose noise widens the headline's margins");
  command
      .option("--headline SCORE", rule.headline,
              "The scores that must be shown within their margins, as "
              "METRIC:VARIABLE:LEVEL:LEAD_HOURS:REGION; by default global RMSE, ACC and CRPS")
      .commas();
  command.flag("--pool", rule.pooled,
               "Judge the headline over all periods together, and check each for harm");
  command.option("--periods NAME=FROM/TO", rule.periods, "Periods in place of the four seasons").commas();
  command
      .option("--require PERIOD", rule.required_periods, "Periods without which the card cannot pass, or all")
      .commas();
  command.run_shared = [&options](const Comm& comm) { return scorecard(options, comm); };
}

}  // namespace ensign::cli
