#include "consistency/twin_judge.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include "consistency/exact.hpp"
#include "consistency/reasons.hpp"
#include "consistency/trust.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ensign {
namespace {

/// Twins are not independent of their own members, so an unpaired test leaves those out. Absent if too few
/// others remain.
std::optional<Reference> other_members(const Reference& reference, std::size_t twins, double alpha) {
  const std::size_t members = reference.members.runs.size();
  if (members < twins + std::max<std::size_t>(twins, 6) || smallest_p_value(members - twins, twins) > alpha)
    return std::nullopt;
  Reference others{.name = reference.name,
                   .origin = reference.origin,
                   .members = reference.members,
                   .is_closed = true,
                   .recipe = reference.recipe};
  auto& runs = others.members.runs;
  // The distance check takes its spread from the first members, and needs no independence: hand their digests
  // on.
  for (std::size_t index = 0; index < std::min(reference.digested(), members - twins); ++index)
    runs[twins + index].digests = reference.members.runs[index].digests;
  runs.erase(runs.begin(), runs.begin() + static_cast<std::ptrdiff_t>(twins));
  return others;
}

}  // namespace

bool twin_test_applies(const Reference& reference, const RuleSetup& setup) {
  if (setup.rule == twin_rule && !has_allowances(reference)) {
    reject(reference.name,
           reference.trusts.empty() ? "it holds no trusted build, which the twin test needs"
                                    : "it holds no trusted build whose seeds pair, or no digests are tested",
           "Make it again with the default features and a trusted build, or use the exact rule");
  }
  return (setup.rule == twin_rule || setup.rule == automatic_rule) && has_allowances(reference);
}

Judgement twin_judgement(const Reference& reference, const Candidate& twins, const RuleSetup& setup,
                         TwinResult result) {
  Judgement judgement = opening_judgement(reference, twins, rule_of(setup));
  auto others = other_members(reference, result.runs, setup.alpha);
  if (others && result.state != TwinResult::State::identical) {
    try {
      Judgement beside = Judge(std::move(*others), setup).judge(twins);
      beside.pca = {beside.finding, beside.alarms, beside.members};
      beside.members = judgement.members;
      beside.notes = judgement.notes;
      judgement = std::move(beside);
    } catch (const Error& error) {
      judgement.notes.push_back(
          fmt::format("The PCA test is not shown beside the twin test: {}.", error.cause()));
    }
  }
  const bool failed = result.state == TwinResult::State::failed;
  judgement.finding = failed                                         ? Finding::inconsistent
                      : result.state == TwinResult::State::identical ? Finding::identical
                                                                     : Finding::consistent;
  judgement.runs = result.runs;
  judgement.alarms.clear();
  judgement.wild_runs.clear();
  judgement.far_field.reset();
  if (result.excess.bias > 1) judgement.alarms.push_back(Alarm::twin_bias);
  if (result.excess.distance > 1) judgement.alarms.push_back(Alarm::twin_distance);
  if (result.excess.wild > 1) judgement.alarms.push_back(Alarm::twin_wild);
  judgement.place = std::exchange(result.place, {});
  judgement.twin = std::move(result);
  return judgement;
}

Judgement judge_given_twins(const Reference& reference, const RuleSetup& setup, bool dithered,
                            const std::function<Candidate(const Reference&)>& admit) {
  if (!twin_test_applies(reference, setup)) {
    if (dithered)
      reject(reference.name, "dithered runs need the twin test, which needs a trusted build whose seeds pair",
             "Make the reference with one, and leave the rule at its default");
    const Judge by_all(reference, setup);
    const Candidate twins = admit(by_all.reference());
    const auto others = by_all.rule().is_unperturbed()
                            ? std::nullopt
                            : other_members(by_all.reference(), twins.runs().size(), setup.alpha);
    Judgement judgement = by_all.judge(twins);
    if (others && judgement.finding != Finding::identical) judgement = Judge(*others, setup).judge(twins);
    for (const std::string& note : trust_notes(reference)) add_once(judgement.notes, note);
    judgement.notes.push_back(
        fmt::format("The {} rule decided, and not the twin test, since {}.", judgement.rule->name,
                    setup.rule == automatic_rule ? "the reference has no trusted build to set its allowances"
                                                 : "it was asked for"));
    return judgement;
  }
  const Candidate twins = admit(reference);
  if (twins.runs().empty() || twins.has_faults()) return Judge(reference, setup).judge(twins);
  TwinResult result = twin_test(reference, twins, {setup.alpha, dithered, true});
  if (result.state == TwinResult::State::undecided) {
    const std::size_t more = *std::ranges::upper_bound(twin_looks, std::min(result.runs, twin_looks[1]));
    reject_undecided(
        reference.name, result,
        fmt::format("Give the twins of its first {} members", std::min(more, reference.digested())));
  }
  if (result.state != TwinResult::State::unpaired)
    return twin_judgement(reference, twins, setup, std::move(result));
  if (setup.rule == twin_rule)
    reject(twins.runs().front().name, "the runs' seeds do not pair with the members'",
           "Give the runs in the members' order, or use the exact rule");
  Judgement judgement = Judge(reference, setup).judge(twins);
  judgement.seeds_pair = false;
  judgement.notes.push_back(unpaired_note());
  return judgement;
}

std::string unpaired_note() {
  return "The seeds do not pair: the runs are no nearer to their own members than to others. So the PCA test "
         "decided, which misses small and local bugs. Give both builds the same perturbation for a seed, and "
         "keep the runs in the members' order.";
}

void reject_undecided(const std::string& where, const TwinResult& result, const std::string& remedy) {
  const bool is_near = result.runs >= twin_looks.front() && result.place;
  reject(
      where,
      fmt::format("the twin test is undecided after {}{}", counted(result.runs, "run"),
                  is_near ? ", with a suspect difference in " + location_text(result.place->location) : ""),
      remedy);
}

}  // namespace ensign
