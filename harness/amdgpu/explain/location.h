#pragma once

#include "checks/alarm.h"
#include "emulator/dispatch.h"
#include "emulator/fault.h"
#include "result/finding.h"

namespace lanediff {

Location locate(const KernelContext& context, const Instruction& instruction);
Finding finding_of(const KernelContext& context, const Alarm& alarm);

WavePlace place_of(const Site& site, unsigned lane);

// Such as "wave 0 in workgroup 2".
std::string describe_wave(const Dispatch& dispatch, u64 workgroup, unsigned wave);
// Such as "lane 3 of wave 1 in workgroup (2, 0, 0)", without the parts of which the launch has only one.
std::string describe_lane(const Dispatch& dispatch, const Site& site, unsigned lane);

}  // namespace lanediff
