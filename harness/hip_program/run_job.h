#pragma once

#include "hip_program/job.h"
#include "hip_program/runtime.h"

namespace lanediff {

// A kernel that runs past the time limit ends this process with SIGALRM. Throws InputError.
DeviceRun run_job(const HipRuntime& hip, const HipJob& job, const fs::path& folder);

}  // namespace lanediff
