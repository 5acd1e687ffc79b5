#pragma once

#include "result/report.h"

namespace lanediff {

struct ReportPart {
  // Names it in messages.
  std::string origin;
  Report report;
};

// Joins reports. The shards of a run give their results in the order of the whole run. Throws InputError if a
// shard is missing or doubled, or if two parts judge the same thing.
std::vector<Result> merge_reports(std::vector<ReportPart> parts);

}  // namespace lanediff
