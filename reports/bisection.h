#pragma once

#include "result/reduction.h"

// docs/bisect.md describes the JSON.
namespace lanediff {

std::string terminal_report(const Experiment& experiment);
// `next` is a command to suggest, or empty.
std::string terminal_report(const PassBisection& found, const std::string& next, bool lists_experiments);
std::string terminal_report(const HistoryBisection& found);
std::string terminal_report(const Reduction& reduction);

std::string json_report(const PassBisection& found, const std::string& next);
std::string json_report(const HistoryBisection& found);
std::string json_report(const Reduction& reduction);

}  // namespace lanediff
