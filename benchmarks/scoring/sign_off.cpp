// Measures how often the scorecard decides rightly and wrongly: sign_off [TRIALS]
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "compute/parallel.hpp"
#include "scoring/simulated_scores.hpp"

namespace {

using ensign::Scorecard;
using enum Scorecard::Outcome;

struct Question {
  const char* words;
  SimulatedCampaign campaign;
  Scorecard::Outcome outcome;
  double margin = 0.01;
};

// One cell at its margin is the likeliest wrong pass, and no margin at all the likeliest wrong fail.
const std::array questions{
    Question{"RMSE at the margin passes, 1 cell", {.fields = 1, .rmse_loss = 0.01}, pass},
    Question{"ACC at the margin passes, 1 cell", {.fields = 1, .acc_loss = 0.01, .with_acc = true}, pass},
    Question{"equal fails, 10 cells", {}, fail},
    Question{"equal fails with a margin of 0, 10 cells", {}, fail, 0},
    Question{"equal fails with a margin of 0, 100 cells", {.fields = 100}, fail, 0},
    Question{"equal passes, 10 cells", {}, pass},
    Question{"3% worse fails, 10 cells", {.rmse_loss = 0.03}, fail}};
constexpr std::array<std::size_t, 3> start_counts{30, 60, 90};
constexpr std::array correlations{0.0, 0.3, 0.6};

double measure(const Question& question, std::size_t starts, double correlation, int trials) {
  SimulatedCampaign campaign = question.campaign;
  campaign.starts = starts;
  campaign.correlation = correlation;
  ensign::SignOffRule rule{question.margin, question.margin};
  if (campaign.with_acc) rule.headline = {"acc"};
  // Small cards are cheap, and theirs are the rates nearest to a limit.
  const int scaled = campaign.fields == 1 ? 5 * trials : campaign.fields > 10 ? trials / 2 : trials;
  return campaign.rate(question.outcome, rule, std::max(scaled, 1));
}

}  // namespace

int main(int argc, char** argv) {
  const int trials = argc > 1 ? std::atoi(argv[1]) : 1000;
  fmt::print(
      "| share of cards, % at lag-1 correlation 0 / 0.3 / 0.6 | 30 starts | 60 starts | 90 starts |\n");
  fmt::print("| --- | --- | --- | --- |\n");
  for (const Question& question : questions) {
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
