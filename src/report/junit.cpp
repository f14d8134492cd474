#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/characters.hpp"
#include "report/content.hpp"
#include "report/formats.hpp"

namespace ensign {
namespace {

std::ptrdiff_t count_checks(const std::vector<Check>& checks, Check::State state) {
  return std::count_if(checks.begin(), checks.end(),
                       [&](const Check& check) { return check.state == state; });
}

/// A CI system sees only the test cases, so one of them must carry the verdict.
std::vector<Check> checks_with_verdict(const Report::Content& content, const std::string& text) {
  const Check::State state = content.verdict == Verdict::pass   ? Check::State::passed
                             : content.verdict == Verdict::fail ? Check::State::failed
                                                                : Check::State::error;
  std::vector<Check> checks = content.checks;
  if (count_checks(checks, state) == 0) checks.push_back({"", content.title, state, content.summary, text});
  return checks;
}

double seconds_of(const Check& check) {
  return std::isfinite(check.seconds) ? check.seconds : 0;
}

std::string test_case(const Check& check, const std::string& suite) {
  const std::string message = xml_escaped(one_line(check.message));
  const std::string detail = xml_escaped(check.detail.empty() ? check.message : check.detail);
  std::string outcome = fmt::format("<system-out>{}</system-out>", detail);
  if (check.state == Check::State::skipped) outcome = fmt::format(R"(<skipped message="{}"/>)", message);
  if (check.state == Check::State::failed || check.state == Check::State::error) {
    outcome = fmt::format(R"(<{0} type="{0}" message="{1}">{2}</{0}>)",
                          check.state == Check::State::failed ? "failure" : "error", message, detail);
  }
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n      {}\n    </testcase>\n",
      xml_escaped(check.group.empty() ? suite : check.group), xml_escaped(check.name), seconds_of(check),
      outcome);
}

}  // namespace

std::string render_junit(const Report::Content& content) {
  const std::string suite = "ensign." + content.command;
  const std::string text = render_text(content, {});
  const std::vector<Check> checks = checks_with_verdict(content, text);
  std::string cases;
  double seconds = 0;
  for (const Check& check : checks) {
    cases += test_case(check, suite);
    seconds += seconds_of(check);
  }
  const std::string totals = fmt::format(
      R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")", xml_escaped(suite), checks.size(),
      count_checks(checks, Check::State::failed), count_checks(checks, Check::State::error), seconds);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0} skipped="{1}">
{2}    <system-out>{3}</system-out>
  </testsuite>
</testsuites>
)",
                     totals, count_checks(checks, Check::State::skipped), cases, xml_escaped(text));
}

}  // namespace ensign
