#pragma once

#include "toolchain/job.h"

// One route for each kind of source. Each is cached, and throws InputError for a missing file or tool.
namespace lanediff {

// .ll, .bc and .mir.
Module compile_ir(const Job& job);
// The second half of an llc's route from HIP or OpenCL.
Module compile_front_end_ir(const Job& job, const fs::path& ir);
// HIP and OpenCL C.
Module compile_source(const Job& job);
// What the front end of that route writes before any pass has run, in Module::ir.
Module unoptimised_ir(const Job& job);
Module assemble(const Job& job);

}  // namespace lanediff
