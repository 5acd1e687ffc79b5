#pragma once

#include "toolchain/job.h"

namespace lanediff {

// What a host program has in place of its device code, so that one serves every build of that.
constexpr std::string_view kNoDeviceCode = "LANEDIFF_NO_DEVICE_CODE";

// Whether a HIP source defines `main`.
bool has_main(const fs::path& source);

// The host side of a HIP source, built by the job's front end and linked, in Module::code.
Module compile_host_program(const Job& job);

}  // namespace lanediff
