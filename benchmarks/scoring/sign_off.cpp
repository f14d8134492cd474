// Measures how often the scorecard decides rightly and wrongly: sign_off [TRIALS [WORDS_OF_A_ROW]]
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "compute/parallel.hpp"
#include "scoring/simulated_scores.hpp"

namespace {

using ensign::Scorecard;
using enum Scorecard::Outcome;

struct Question {
  std::string_view words;
  SimulatedCampaign campaign;
  Scorecard::Outcome outcome;
  ensign::SignOffRule rule;
  bool with_rerun = false;
};

const ensign::SignOffRule no_margins{.rmse_margin = 0, .acc_margin = 0, .margins = {"bias=0", "activity=0"}};
const ensign::SignOffRule one_headline{
    .rmse_margin = 0, .acc_margin = 0, .headline = {"rmse:v0"}, .margins = no_margins.margins};

// One cell at its margin is the likeliest wrong pass, and no margin at all the likeliest wrong fail.
const std::vector<Question> questions{
    {"RMSE at the margin passes, 1 field", {.fields = 1, .rmse_loss = 0.01}, pass},
    {"ACC at the margin passes, 1 field",
     {.fields = 1, .acc_loss = 0.01, .with_acc = true},
     pass,
     {.headline = {"acc"}}},
    {"RMSE at the margin passes, 3 seeds a side",
     {.fields = 1, .rmse_loss = 0.01, .replicates = 3, .seed_noise = 0.02},
     pass},
    {"equal fails, 10 fields", {.bias = 0.1}, fail},
    {"equal fails, 10 fields, 3 seeds a side", {.replicates = 3, .seed_noise = 0.02}, fail},
    {"equal fails with margins of 0, 1 field",
     {.fields = 1, .with_acc = true, .bias = 0.1},
     fail,
     no_margins},
    {"equal fails with margins of 0, 10 fields", {.with_acc = true, .bias = 0.1}, fail, no_margins},
    {"equal fails with margins of 0, 100 fields, 1 in the headline",
     {.fields = 100, .with_acc = true, .bias = 0.1},
     fail,
     one_headline},
    {"equal fails, 10 fields, 1 seed a side", {.seed_noise = 0.02}, fail},
    {"equal passes, 10 fields", {}, pass},
    {"3% worse fails, 10 fields", {.rmse_loss = 0.03}, fail},
    {"4% noise: equal passes, 10 fields", {.noise = 0.04}, pass},
    {"4% noise and a rerun: equal passes", {.noise = 0.04}, pass, {}, true},
    {"4% noise and a rerun: 5% worse passes, 1 field",
     {.fields = 1, .noise = 0.04, .rmse_loss = 0.05},
     pass,
     {},
     true}};
constexpr std::array<std::size_t, 3> start_counts{21, 45, 90};
constexpr std::array correlations{0.0, 0.3, 0.6};

double measure(const Question& question, std::size_t starts, double correlation, int trials) {
  SimulatedCampaign campaign = question.campaign;
  campaign.starts = starts;
  campaign.correlation = correlation;
  // Small cards are cheap, and theirs are the rates nearest to a limit.
  const int scaled = campaign.fields == 1 ? 5 * trials : campaign.fields > 10 ? trials / 2 : trials;
  return campaign.rate(question.outcome, question.rule, std::max(scaled, 1), question.with_rerun);
}

}  // namespace

int main(int argc, char** argv) {
  const int trials = argc > 1 ? std::atoi(argv[1]) : 1000;
  fmt::print(
      "| share of cards, % at lag-1 correlation 0 / 0.3 / 0.6 | 21 starts | 45 starts | 90 starts |\n");
  fmt::print("| --- | --- | --- | --- |\n");
  for (const Question& question : questions) {
    if (argc > 2 && question.words.find(argv[2]) == std::string_view::npos) continue;
    std::array<double, start_counts.size() * correlations.size()> rates{};
    ensign::parallel_for(rates.size(), [&](std::size_t at) {
      rates.at(at) = 100 * measure(question, start_counts.at(at / 3), correlations.at(at % 3), trials);
    });
    fmt::print("| {} |", question.words);
    for (std::size_t at = 0; at < rates.size(); at += 3) {
      fmt::print(" {:.1f} / {:.1f} / {:.1f} |", rates.at(at), rates.at(at + 1), rates.at(at + 2));
    }
    fmt::print("\n");
  }
}
