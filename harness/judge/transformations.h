#pragma once

#include "judge/trial.h"

namespace lanediff {

// One for each build that has the gcn passes. It covers `kernel` and the functions of its source that are not
// kernels.
std::vector<TransformationReport> report_transformations(const Trial& trial,
                                                         const std::optional<std::string>& kernel);

}  // namespace lanediff
