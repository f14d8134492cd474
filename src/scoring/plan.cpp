#include "scoring/plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scoring/campaign.hpp"
#include "scoring/climatology_times.hpp"
#include "scoring/selection.hpp"

namespace ensign {
namespace {

std::vector<std::string> hours_in_words(const std::set<Duration>& leads) {
  std::vector<std::string> words;
  words.reserve(leads.size());
  for (const Duration lead : leads) words.push_back(fmt::format("{:g}", in_hours(lead)));
  return words;
}

// Fields are matched by their dates alone.
void note_time_caveats(const Variable& forecast, const NamedField& truth, std::vector<std::string>& notes) {
  const auto is_real = [](Calendar calendar) {
    return calendar == Calendar::standard || calendar == Calendar::proleptic_gregorian;
  };
  const Calendar other = truth.variable->calendar;
  if (forecast.calendar != other && !(is_real(forecast.calendar) && is_real(other))) {
    add_once(notes,
             fmt::format("The forecast's calendar is {} and the truth's {}. They are matched by date, so "
                         "across a day that one lacks, the lead time is off by that day.",
                         calendar_name(forecast.calendar), calendar_name(other)));
  }
  if (truth.quantity.starts_with("total_precipitation")) {
    add_once(notes,
             fmt::format("{} is a sum over time, and is scored as it stands: check that truth and forecast "
                         "sum over the same period.",
                         truth.variable->name));
  }
}

class Planner {
 public:
  Planner(const ScoringInputs& inputs, const ScoringSetup& setup, PlanCache& cache)
      : inputs_(inputs), setup_(setup), cache_(cache), regions_(parse_regions(setup.regions)) {
    plan_.records.resize(inputs.sets);
    for (const double hours : setup.lead_hours) {
      if (!(hours >= 0 && hours < 1e9)) {
        reject("lead hours", fmt::format("{:g} is not a lead time", hours), "Give hours from 0 up");
      }
      wanted_leads_.emplace(std::llround(hours * 3600));
    }
  }

  ScorePlan plan() && {
    for (const MatchedField& match : select_fields(inputs_, setup_, plan_.records)) add_field(match);
    if (!inputs_.in_parts) check_leads();
    if (!inputs_.in_parts) check_overlap();
    check_climatology();
    order_tasks();
    for (SetRecord& record : plan_.records) {
      for (const std::string& note : cache_.notes) add_once(record.notes, note);
      for (const std::string& note : shared_notes_) add_once(record.notes, note);
    }
    return std::move(plan_);
  }

 private:
  std::optional<FieldSource> find_climatology(NamedField truth) {
    if (!inputs_.climatology) return {};
    std::optional<NamedField> named = find_counterpart(truth, *inputs_.climatology);
    const auto conversion = named ? reconcile(*named, truth, "climatology", shared_notes_) : std::nullopt;
    if (!conversion) {
      without_climatology_.push_back(truth.label());
      return {};
    }
    share_knowledge(*named, truth);
    return FieldSource{.named = *named, .conversion = *conversion, .blank_outside = true};
  }

  const ScoringGrid& grid_for(const MatchedField& match, const std::optional<FieldSource>& climatology) {
    std::vector<GridUser> users;
    std::vector<const Grid*> key;
    const auto add_user = [&](const NamedField& field, const char* role) {
      const Grid* grid = field.variable->grid.get();
      if (!users.empty() && users.back().role == role && key.back() == grid) return;
      users.push_back({&field, role});
      key.push_back(grid);
    };
    add_user(match.truth, "truth");
    for (const ForecastField& forecast : match.forecasts) add_user(forecast.named, "forecast");
    if (climatology) add_user(climatology->named, "climatology");
    return cache_.grids.try_emplace(key, users, regions_, inputs_.masks, setup_, cache_.notes).first->second;
  }

  void add_field(const MatchedField& match) {
    const NamedField& truth = match.truth;
    std::optional<FieldSource> climatology = find_climatology(truth);
    const ScoringGrid& grid = grid_for(match, climatology);
    if (climatology) climatology->regridder = &grid.from(*climatology->named.variable->grid);
    const Series series{{truth.variable->name, truth.level},
                        truth.units,
                        truth.level_units,
                        grid.description(),
                        climatology.has_value()};
    const Regridder& regridder = grid.from(*truth.variable->grid);
    FieldSource source{truth, Conversion(), &regridder};
    source.members.front() = select_truth_member(truth, setup_);
    const ScoredVariable& field =
        plan_.fields.emplace_back(ScoredVariable{series, source, climatology, &grid});

    const ClimatologyTimes* climate_times = nullptr;
    if (climatology) {
      const NamedField& named = climatology->named;
      climate_times = &cache_.climatology_times.try_emplace(named.variable, *named.dataset, *named.variable)
                           .first->second;
      plan_.climatology_kind = climate_times->kind();
      // The mean of one July and that of a year look alike.
      if (const auto date = climatology->named.variable->times[0].valid;
          date && climate_times->is_constant()) {
        add_once(shared_notes_,
                 fmt::format("The climatology is a single field, dated {}, and is used for every valid time: "
                             "check that it is the mean of their season.",
                             format_time(*date)));
      }
    }
    std::map<const ForecastFiles*, std::set<Duration>> leads;
    for (const ForecastField& forecast : match.forecasts) {
      leads[forecast.files] = add_forecast(field, forecast, climate_times);
    }
    if (inputs_.complete) check_complete(field, leads);
  }

  const TruthTimes& times_of(const Variable& truth) {
    const auto [entry, is_new] = cache_.truth_times.try_emplace(&truth.times[0], truth);
    if (is_new && entry->second.has_overlapping_forecasts()) {
      add_once(cache_.notes,
               "The truth holds several forecasts for one time. The one from the same start is used, or else "
               "the one with the shortest lead time.");
    }
    return entry->second;
  }

  std::optional<std::size_t> truth_time(const FieldSource& truth, const ForecastStep& step) {
    for (const std::size_t time : times_of(*truth.named.variable).at(step)) {
      if (truth.holds(time)) return time;
    }
    return {};
  }

  // Returns the lead times that the forecast has.
  std::set<Duration> add_forecast(const ScoredVariable& field, const ForecastField& forecast,
                                  const ClimatologyTimes* climate_times) {
    const ForecastFiles& files = *forecast.files;
    const Variable& variable = *forecast.named.variable;
    SetRecord& record = plan_.records[files.set];
    const FieldSource& source = plan_.forecasts.emplace_back(
        FieldSource{forecast.named, forecast.conversion, &field.grid->from(*variable.grid),
                    select_members(forecast.named, field.truth.named, setup_, record.notes)});
    const auto steps = blaming_forecast(
        files.set, [&] { return forecast_steps(files.dataset, variable, files.start, setup_.analyses); });
    note_time_caveats(variable, field.truth.named, record.notes);
    std::set<Duration> leads;
    for (const ForecastStep& step : steps) {
      const bool is_held = source.holds(step.index);
      if (is_held) leads.insert(step.lead);
      if (!wanted_leads_.empty() && !wanted_leads_.contains(step.lead)) continue;
      if (!is_held) {
        ++record.absent_fields;
      } else if (const std::optional<std::size_t> time = truth_time(field.truth, step)) {
        ScoreTask task{files.set, plan_.fields.size() - 1, &source, step, *time};
        if (!step.dated) add_once(record.notes, "The forecast has no dates, and is matched by lead time.");
        if (climate_times) task.climatology_time = climatology_time(*climate_times, step, variable.calendar);
        if (setup_.persistence && step.lead > Duration{}) {
          task.persistence_time = truth_time(field.truth, {0, step.start, {}, step.start, step.dated});
        }
        plan_.tasks.push_back(task);
      } else {
        record.lacks_truth(step);
        undated_ = undated_ || !step.dated;
      }
    }
    held_leads_[&files].insert(leads.begin(), leads.end());
    return leads;
  }

  [[nodiscard]] std::size_t climatology_time(const ClimatologyTimes& times, const ForecastStep& step,
                                             Calendar calendar) const {
    if (!step.dated && !times.is_constant()) {
      reject("climatology", "it varies over the year, and the forecast has no dates", "Give its --start");
    }
    return times.at(step.valid, calendar);
  }

  [[noreturn]] static void lacks_lead(const ForecastFiles& files, const std::string& what, Duration lead,
                                      const std::set<Duration>& held) {
    throw ForecastFault(
        Error(files.dataset.name,
              fmt::format("it has no {} at a lead time of {:g} h{}", what, in_hours(lead),
                          held.empty() ? "" : fmt::format(", only at {} h", listed(hours_in_words(held)))),
              "Make the forecast write it, or ask for other lead times"),
        files.set);
  }

  void check_complete(const ScoredVariable& field,
                      std::map<const ForecastFiles*, std::set<Duration>>& leads) const {
    std::set<Duration> needed = wanted_leads_;
    for (const auto& entry : leads) {
      if (wanted_leads_.empty()) needed.insert(entry.second.begin(), entry.second.end());
    }
    for (const ForecastFiles& files : inputs_.forecasts) {
      for (const Duration lead : needed) {
        if (!leads[&files].contains(lead)) lacks_lead(files, field_label(field.series), lead, leads[&files]);
      }
    }
  }

  void check_leads() const {
    for (const auto& [files, held] : held_leads_) {
      for (const Duration lead : wanted_leads_) {
        if (!held.contains(lead)) lacks_lead(*files, "forecast", lead, held);
      }
    }
  }

  void check_overlap() {
    for (std::size_t set = 0; set < inputs_.sets; ++set) {
      if (std::ranges::find(plan_.tasks, set, &ScoreTask::set) != plan_.tasks.end()) continue;
      const std::set<DateTime>& valid = plan_.records[set].missing_valid_times;
      const std::string own = valid.empty() || undated_ ? "no dates"
                                                        : fmt::format("{} to {}", format_time(*valid.begin()),
                                                                      format_time(*valid.rbegin()));
      reject(
          std::ranges::find(inputs_.forecasts, set, &ForecastFiles::set)->dataset.name,
          fmt::format("it has no overlap in time with the truth {}: it has {}, and the truth {}",
                      inputs_.truth.name, own, times_of(*plan_.fields.front().truth.named.variable).span()),
          undated_ ? "Say when the forecast started with --start"
                   : "Give a truth for the forecast's valid times");
    }
  }

  void check_climatology() {
    if (!inputs_.climatology || without_climatology_.empty()) return;
    if (without_climatology_.size() == plan_.fields.size() && !inputs_.in_parts) {
      reject(inputs_.climatology->name,
             fmt::format("it has no climatology of {}", listed(without_climatology_)),
             "Make one from the truth with `ensign climatology`, or compare the two with `ensign inspect`");
    }
    shared_notes_.push_back(
        fmt::format("No climatology, and so no ACC, for {}.", listed(without_climatology_)));
  }

  // Files are read fastest in their own order. That is the forecast's, unless the truth is much larger.
  void order_tasks() {
    if (plan_.tasks.empty()) return;
    const ScoreTask& first = plan_.tasks.front();
    const bool truth_leads = plan_.fields[first.field].truth.named.variable->grid->cells >
                             2 * first.forecast->named.variable->grid->cells * first.forecast->members.size();
    std::ranges::stable_sort(plan_.tasks, {}, [&](const ScoreTask& task) {
      return std::tuple(plan_.fields[task.field].truth.named.variable,
                        truth_leads ? task.step.valid : task.step.start, task.step.valid, task.field);
    });
  }

  const ScoringInputs& inputs_;
  const ScoringSetup& setup_;
  PlanCache& cache_;
  std::vector<Region> regions_;
  std::set<Duration> wanted_leads_;
  ScorePlan plan_;

  std::map<const ForecastFiles*, std::set<Duration>> held_leads_;
  std::vector<std::string> shared_notes_;
  std::vector<std::string> without_climatology_;
  bool undated_ = false;
};

}  // namespace

void SetRecord::add(const SetRecord& more) {
  for (const std::string& note : more.notes) add_once(notes, note);
  missing_valid_times.insert(more.missing_valid_times.begin(), more.missing_valid_times.end());
  unverified.insert(more.unverified.begin(), more.unverified.end());
  absent_fields += more.absent_fields;
}

ScorePlan plan_scores(const ScoringInputs& inputs, const ScoringSetup& setup, PlanCache& cache) {
  return Planner(inputs, setup, cache).plan();
}

}  // namespace ensign
