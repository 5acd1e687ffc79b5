#pragma once

#include "emulator/dispatch.h"
#include "emulator/wave.h"

namespace lanediff {

// Where arguments are preloaded, a wave starts after the code that would load them for old firmware.
u64 bytes_before_start(const Kernel& kernel, const Subtarget& subtarget);

// Gives a wave the state that its kernel descriptor asks for, and junk everywhere else. Returns the registers
// that hold no junk.
std::vector<PresetRegister> set_up_wave(Wave& wave, const Dispatch& dispatch, const Junk& junk);

}  // namespace lanediff
