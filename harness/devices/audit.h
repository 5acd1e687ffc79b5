#pragma once

#include "case/target.h"
#include "devices/device.h"

namespace lanediff {

struct Audit {
  Target target;
  size_t instructions = 0;
  std::vector<std::string> differences;
};

// Runs the probes on the emulator and on a GPU, through HIP. Throws InputError, and Unsupported for a GPU
// that the emulator lacks.
Audit audit_emulator(const DeviceSettings& settings);

}  // namespace lanediff
