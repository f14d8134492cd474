#include "pages/comparison.hpp"

#include <algorithm>

#include "consistency/reasons.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "pages/judgement.hpp"
#include "report/content.hpp"
#include "stats/moments.hpp"

namespace ensign {
namespace {

const char* evidence_name(CellEvidence evidence) {
  if (evidence == CellEvidence::spread) return "spread";
  return evidence == CellEvidence::local_shift ? "local shift" : "widespread shift";
}

const char* size_rule_name(SizeRule rule) {
  if (rule == SizeRule::absurd) return "absurd";
  return rule == SizeRule::nonzero ? "nonzero" : "beyond members";
}

double distance_outside(const Peak& peak) {
  return std::max({peak.low - peak.value, peak.value - peak.high, 0.0});
}

class Describer {
 public:
  Describer(const Comparison& comparison, const CompareOptions& options, const CellFindings& findings)
      : comparison_(comparison), plan_(comparison.plan), options_(options), findings_(findings) {}

  [[nodiscard]] std::string summary() const {
    if (!findings_.faults.empty()) return "Inconsistent: " + fault_words(findings_.faults.front()) + ".";
    if (findings_.by_size) return "Inconsistent: " + far_words(findings_.far_values.front()) + ".";
    if (findings_.identical) return "Identical: every run of the candidate equals one of the reference.";
    std::vector<std::string> failing;
    for (const FieldFinding& finding : findings_.fields) {
      if (finding.failing && !finding.by_size) failing.push_back(comparison_.label(finding.field));
    }
    const std::string fields = counted(findings_.fields.size(), "field");
    if (!findings_.p_value) {
      const std::string rule = fmt::format("{} of their cells within {} sigma",
                                           format_percent(options_.pass_share), format_plain(plan_.z_limit));
      return failing.empty()
                 ? fmt::format("Consistent: all fields ({}) have at least {}.", findings_.fields.size(), rule)
                 : fmt::format("Inconsistent: {} of {} have fewer than {}: {}.", failing.size(), fields, rule,
                               listed(failing, 3));
    }
    const std::string odds =
        fmt::format("p = {}, alpha {}", format_p_value(*findings_.p_value), format_plain(options_.alpha));
    return failing.empty() ? fmt::format("Consistent over {} ({}).", fields, odds)
                           : fmt::format("Inconsistent ({}) in {} of {}: {}.", odds, failing.size(), fields,
                                         listed(failing, 3));
  }

  [[nodiscard]] Table table(std::size_t most) const {
    Table table{headings()};
    for (const FieldFinding& finding : findings_.fields) {
      if (table.rows.size() == most) break;
      std::vector<Cell> row{comparison_.label(finding.field), std::to_string(finding.cells)};
      for (const Cell& cell : test_cells(finding)) row.push_back(cell);
      row.push_back(finding.failing ? Cell(finding.by_size ? "fails by size" : "fails", Tone::bad)
                                    : Cell("passes", Tone::good));
      table.rows.push_back(row);
    }
    return table;
  }

  [[nodiscard]] std::string method() const {
    const auto rejected = std::ranges::count(findings_.fields, true, &FieldFinding::rejected);
    if (plan_.test == CellTest::mann_whitney) {
      return fmt::format(
          "Shares are of the cells that reject at {}, over {} of {} runs. Zeman and Schär's rule rejects {} "
          "of {}. It has no "
          "fixed false-alarm rate, so the verdict comes from {} relabellings of whole members, over all "
          "fields together.",
          format_percent(options_.cell_alpha), counted(plan_.subsamples, "subsample"), plan_.subsample_size,
          rejected, counted(findings_.fields.size(), "field"), plan_.labellings);
    }
    if (plan_.test == CellTest::kolmogorov_smirnov) {
      return fmt::format(
          "Cells are rejected at a false discovery rate of {} within each field. The verdict takes the cells "
          "of all fields together, at alpha.",
          format_percent(options_.cell_alpha));
    }
    return "Each run is judged alone, and the table shows the worst. POP-ECT has no fixed false-alarm rate.";
  }

  [[nodiscard]] std::string ensembles() const {
    const bool split = plan_.pooled > plan_.reference + plan_.candidate;
    const std::string control = plan_.control == 0 ? ""
                                                   : fmt::format(", control {}{}", plan_.control,
                                                                 split ? " (split off the reference)" : "");
    return fmt::format("Runs: reference {}{}, candidate {}.", plan_.reference, control, plan_.candidate);
  }

  [[nodiscard]] Json field_json(const FieldFinding& finding) const {
    Json json{{"name", comparison_.variable_of(finding.field).first().name},
              {"time", time_json(finding.field)},
              {"cells", finding.cells},
              {"rejected", finding.rejected},
              {"failed", finding.failing}};
    if (plan_.test == CellTest::mann_whitney) {
      json.update({{"candidate_share", finding.zeman.candidate_share},
                   {"control_share", finding.zeman.control_share},
                   {"control_quantile", finding.zeman.control_quantile},
                   {"adjusted_p", finding.adjusted_p.value_or(1)},
                   {"evidence", evidence_name(finding.score.evidence)}});
    } else if (plan_.test == CellTest::kolmogorov_smirnov) {
      json.update({{"rejected_cells", finding.discoveries.count},
                   {"smallest_p", finding.smallest_p},
                   {"smallest_adjusted_p", finding.discoveries.smallest_adjusted_p}});
    } else {
      json["within_shares"] = finding.within_shares;
    }
    return json;
  }

  [[nodiscard]] std::vector<Check> checks() const {
    std::vector<Check> checks;
    for (const CellFault& fault : findings_.faults) {
      checks.push_back({"values", comparison_.label(fault.field), Check::State::failed, fault_words(fault)});
    }
    for (const FarValue& far : findings_.far_values)
      checks.push_back({"size", comparison_.label(far.field), Check::State::failed, far_words(far)});
    const std::vector<std::string> names = headings();
    for (const FieldFinding& finding : findings_.fields) {
      std::vector<std::string> facts;
      for (const Cell& cell : test_cells(finding))
        facts.push_back(fmt::format("{}: {}", names[facts.size() + 2], cell.text));
      checks.push_back({options_.test, comparison_.label(finding.field),
                        finding.failing && !finding.by_size ? Check::State::failed : Check::State::passed,
                        join(facts, "; ")});
    }
    return checks;
  }

  [[nodiscard]] std::string far_words(const FarValue& far) const {
    const Peak& peak = far.peak;
    const auto amount = [&](double value, int digits) {
      return with_units(fmt::format("{:.{}g}", value, digits),
                        comparison_.variable_of(far.field).first().units);
    };
    const std::string against =
        peak.low == peak.high
            ? fmt::format("{} from the {} of every member", amount(distance_outside(peak), 3),
                          amount(peak.low, 6))
            : fmt::format("{} outside the members' {:.6g} to {}", amount(distance_outside(peak), 3), peak.low,
                          amount(peak.high, 6));
    return fmt::format("{} in {} is {} in {}, {} ({} in {} of {})", comparison_.label(far.field),
                       comparison_.runs[far.run].name, amount(peak.value, 6),
                       comparison_.place(far.field, peak.cell), against,
                       far.rule == SizeRule::nonzero ? "not zero" : "far off", far.runs,
                       counted(plan_.candidate, "run"));
  }

  [[nodiscard]] Json far_json(const FarValue& far) const {
    const Variable& variable = comparison_.variable_of(far.field).first();
    const Grid& grid = *variable.grid;
    const std::size_t cell = far.peak.cell % grid.cells;
    return {
        {"name", variable.name},
        {"time", time_json(far.field)},
        {"rule", size_rule_name(far.rule)},
        {"runs", far.runs},
        {"run", comparison_.runs[far.run].name},
        {"level",
         variable.levels.values.empty() ? Json() : Json(variable.levels.values[far.peak.cell / grid.cells])},
        {"cell", cell},
        {"latitude", grid.has_positions() ? Json(grid.latitude(cell)) : Json()},
        {"longitude", grid.has_positions() ? Json(grid.longitude(cell)) : Json()},
        {"value", far.peak.value},
        {"low", far.peak.low},
        {"high", far.peak.high}};
  }

  static std::string fault_words(const CellFault& fault) {
    return fault.problem +
           (fault.runs > 1 ? fmt::format(" ({} are faulty there)", counted(fault.runs, "run")) : "");
  }

 private:
  [[nodiscard]] Json time_json(std::size_t field) const {
    const std::optional<std::size_t>& time = comparison_.fields[field].time;
    return time ? Json(short_label(comparison_.times[*time])) : Json();
  }

  [[nodiscard]] std::vector<std::string> headings() const {
    if (plan_.test == CellTest::mann_whitney) {
      return {"field",       "cells",      "candidate", "control q95",
              "Zeman-Schär", "adjusted p", "evidence",  "overall"};
    }
    if (plan_.test == CellTest::kolmogorov_smirnov)
      return {"field", "cells", "rejected", "share", "smallest adjusted p", "overall"};
    return {"field", "cells", "within the limit", "run", "overall"};
  }

  [[nodiscard]] std::vector<Cell> test_cells(const FieldFinding& finding) const {
    if (plan_.test == CellTest::mann_whitney) {
      return {format_percent(finding.zeman.candidate_share), format_percent(finding.zeman.control_quantile),
              finding.rejected ? Cell("rejected", Tone::warning) : Cell("accepted"),
              format_p_value(finding.adjusted_p.value_or(1)),
              finding.failing && !finding.by_size ? evidence_name(finding.score.evidence) : "-"};
    }
    if (plan_.test == CellTest::kolmogorov_smirnov) {
      return {std::to_string(finding.discoveries.count),
              format_percent(real(finding.discoveries.count) / real(finding.cells)),
              format_p_value(finding.discoveries.smallest_adjusted_p)};
    }
    const auto worst = std::ranges::min_element(finding.within_shares);
    return {format_percent(*worst, 3),
            comparison_.runs[plan_.reference + (worst - finding.within_shares.begin())].name};
  }

  const Comparison& comparison_;
  const CellPlan& plan_;
  const CompareOptions& options_;
  const CellFindings& findings_;
};

std::vector<Section> comparison_sections(const Describer& describer, const CellFindings& findings,
                                         const std::vector<MapPlot>& maps,
                                         const std::vector<std::string>& notes) {
  constexpr std::size_t brief_rows = 15;
  std::vector<Section> sections;
  Bullets faults;
  for (const CellFault& fault : findings.faults) {
    if (faults.items.size() < brief_rows) faults.items.push_back(Describer::fault_words(fault) + ".");
  }
  for (const FarValue& far : findings.far_values) {
    if (faults.items.size() < brief_rows) faults.items.push_back(describer.far_words(far) + ".");
  }
  if (!faults.items.empty()) sections.push_back({"Values that cannot pass", {faults}});
  const bool cut = findings.fields.size() > brief_rows;
  if (!findings.fields.empty()) {
    sections.push_back({cut ? fmt::format("The worst {} of {} fields", brief_rows, findings.fields.size())
                            : "Fields, worst first",
                        {describer.table(brief_rows),
                         Paragraph{describer.ensembles() + " " + describer.method(), Tone::muted}}});
  }
  if (!maps.empty())
    sections.push_back({"Maps of the worst fields", {maps.begin(), maps.end()}, Depth::full});
  if (cut) sections.push_back({"All fields", {describer.table(findings.fields.size())}, Depth::full});
  if (!notes.empty()) sections.push_back({"Notes", {Bullets{notes}}});
  return sections;
}

}  // namespace

Report describe_comparison(const Comparison& comparison, const CompareOptions& options,
                           const CellFindings& findings, const std::vector<MapPlot>& maps,
                           const std::string& device) {
  const Describer describer(comparison, options, findings);
  const CellPlan& plan = comparison.plan;
  std::vector<std::string> notes = comparison.notes;
  notes.insert(notes.end(), findings.notes.begin(), findings.notes.end());
  Json json{
      {"finding", findings.failed      ? "inconsistent"
                  : findings.identical ? "identical"
                                       : "consistent"},
      {"test", options.test},
      {"p_value", findings.p_value ? Json(*findings.p_value) : Json()},
      {"alpha", findings.p_value ? Json(options.alpha) : Json()},
      {"runs", {{"reference", plan.reference}, {"control", plan.control}, {"candidate", plan.candidate}}},
      {"subsamples", plan.subsamples},
      {"subsample_size", plan.subsample_size},
      {"permutations", plan.labellings},
      {"device", device},
      {"coverage", coverage_json(comparison.coverage)},
      {"variables", Json::array()},
      {"faults", Json::array()},
      {"far_values", Json::array()},
      {"notes", notes}};
  for (const FieldFinding& finding : findings.fields)
    json["variables"].push_back(describer.field_json(finding));
  for (const CellFault& fault : findings.faults) json["faults"].push_back(Describer::fault_words(fault));
  for (const FarValue& far : findings.far_values) {
    json["far_values"].push_back(describer.far_json(far));
    // A reader of `faults` and `p_value` alone must find the reason for a failure.
    if (findings.by_size) json["faults"].push_back(describer.far_words(far));
  }
  return Report(Report::Content{.command = "compare",
                                .title = "Grid-cell comparison",
                                .verdict = findings.failed ? Verdict::fail : Verdict::pass,
                                .summary = describer.summary() + " " + coverage_text(comparison.coverage),
                                .sections = comparison_sections(describer, findings, maps, notes),
                                .checks = describer.checks(),
                                .inputs = comparison.inputs,
                                .json = std::move(json)});
}

}  // namespace ensign
