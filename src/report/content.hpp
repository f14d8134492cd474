#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ensign/report.hpp"
#include "report/document.hpp"

namespace ensign {

using Json = nlohmann::ordered_json;

/// The one result tree from which every format is rendered.
struct Report::Content {
  std::string command;  // "verify"
  std::string title;    // "Consistency test"
  bool judges = true;   // false for a job that is only done or not
  Verdict verdict = Verdict::error;
  std::string summary;
  std::vector<Section> sections;
  std::vector<Check> checks;        // where a judging job lists none, its verdict is the one check
  std::vector<std::string> inputs;  // paths, whose checksums the HTML page gives
  /// The job's own fields. Rendering adds `schema`, `command`, `verdict`, `summary` and `message`.
  Json json = Json::object();
  std::string csv;                     // lines from csv_row, where the job has numbers to export
  std::vector<std::string> arguments;  // the command line after "ensign", which the program fills in
};

}  // namespace ensign
