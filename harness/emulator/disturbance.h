#pragma once

#include "emulator/junk.h"

namespace lanediff {

// What hardware leaves to chance, and a correct kernel does not notice.
struct Disturbance {
  Junk junk;
  bool reverses_waves = false;
  bool reverses_workgroups = false;
};

}  // namespace lanediff
