#pragma once

#include "toolchain/job.h"

namespace lanediff {

// Where the HIP headers and the device libraries come from.
struct Rocm {
  // /usr for the distribution's packages.
  fs::path root;
  std::optional<fs::path> device_libraries;

  // By --rocm-path, $ROCM_PATH, the ROCm that holds `clang`, or /opt/rocm; else the distribution's.
  static Rocm find(const Flags& flags, const Compiler* clang);

  bool is_distribution() const;
  bool has_hip_headers() const;
};

struct RocmSetup {
  // They go before the user's flags.
  text::Words flags;
  // What clang will read but not list in its dependency file.
  std::vector<fs::path> libraries;
};

// What the job's clang needs for HIP or OpenCL. Throws InputError if the headers or libraries are missing.
RocmSetup set_up_rocm(const Job& job);

}  // namespace lanediff
