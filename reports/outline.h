#pragma once

#include "result/report.h"

// What the formats have in common: the order of a report, and the words for a result.
namespace lanediff {

struct Section {
  std::string title;
  // Places in Report::results.
  std::vector<size_t> results;
  // Whether each deserves its whole diagnostic.
  bool is_urgent = false;
};

// The most pressing first, and none that is empty.
std::vector<Section> sections_of(const Report& report);

// Such as "Night 12 fails: 2 new, 1 mended", or the counts of the verdicts.
std::string headline_of(const Report& report);

// The job, case, kernel, target and device.
std::string label_of(const Result& result);
// One line on why it is not a pass.
std::string cause_line(const Result& result);
// What the history adds, as labelled rows.
std::vector<Detail> track_rows(const Track& track);
// The terminal's diagnostic, with those rows and the command that reproduces it.
std::string diagnostic_of(const Report& report, size_t index, bool in_colour = false);

// A night's sections, for a terminal or a log.
std::string night_text(const Report& report, bool in_colour);

}  // namespace lanediff
