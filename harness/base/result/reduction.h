#pragma once

#include "result/bisection.h"
#include "support/files.h"

namespace lanediff {

struct CaseSize {
  // Of IR, without blank lines and comments.
  size_t lines = 0;
  u64 work_items = 0;
  u64 buffer_bytes = 0;
};

struct Reduction {
  // kernel.ll and report.md lie beside it.
  fs::path case_file;
  // One from IR, and for a machine pass one from MIR.
  std::vector<fs::path> lit_tests;
  // The HIP program that runs the launch, or else why there is none.
  std::optional<fs::path> host_program;
  std::string why_no_host_program;
  // Of that case, as it was written.
  Result result;
  std::optional<PassBisection> passes;
  CaseSize before;
  CaseSize after;
  // How many candidates were judged.
  size_t tests = 0;
  // Why the kernel was written whole: without the reference, no step is known to be well defined.
  std::optional<std::string> obstacle;
  bool ran_out_of_time = false;
};

}  // namespace lanediff
