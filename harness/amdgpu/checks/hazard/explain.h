#pragma once

#include "checks/hazard/history.h"
#include "checks/hazard/path_rules.h"

namespace lanediff::hazard {

// `site` is the later instruction's.
Alarm explain(const Clash& clash, const Site& site, const Subtarget& subtarget);
Alarm explain(const PathRow& row, const Violation& violation, const Site& site, const Subtarget& subtarget);

}  // namespace lanediff::hazard
