#pragma once

#include <map>
#include <string>

#include "emulator/dispatch.h"

namespace lanediff {

// For each s_waitcnt and s_nop that a run of the unchanged code executes, by its address: why deleting it
// could go unnoticed, going by what it was seen to do.
std::map<u64, std::string> reasons_to_survive(const Dispatch& dispatch);

}  // namespace lanediff
