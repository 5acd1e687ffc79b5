#pragma once

#include <span>

#include "judge/device_side.h"
#include "judge/trial.h"

namespace lanediff {

struct DeviceValues {
  // Mismatches between the builds, or between one build's repeats, that nothing settles.
  std::vector<Finding> disagreements;
  // Both are wrong, and AFTER also where BEFORE is right.
  bool has_new_wrong_elements = false;
  // Why a difference says nothing, if there is such a one.
  std::optional<std::string> obstacle;
};

// Holds every repeat's outputs against the expected values or the reference, which adds to a side's findings,
// or else against the first run's.
DeviceValues weigh_device_values(std::span<DeviceSide> sides, const Trial& trial,
                                 const std::optional<std::string>& kernel, const Launch& launch,
                                 const ReferenceRun* reference);

}  // namespace lanediff
