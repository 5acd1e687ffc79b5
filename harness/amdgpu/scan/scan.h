#pragma once

// Holds every path of a kernel to the rules on waits, hazards and clauses, with no launch.

#include <set>

#include "code_object/code_object.h"
#include "result/finding.h"

namespace lanediff {

struct KernelContext;

struct ScanSettings {
  std::set<std::string> ignored_rules;
  // Of the device, for code that runs either way.
  std::optional<bool> xnack;
  bool wants_notes = true;
  bool wants_clauses = true;
};

struct Scan {
  struct Fault {
    Finding finding;
    // Of its instructions, in the code object.
    u64 earlier = 0;
    u64 later = 0;
    // No branch lies between them, so a wave that runs the first runs the second.
    bool is_straight = false;
  };

  // In the order of the code.
  std::vector<Fault> faults;
  // What depends on lanes, addresses or a witness, and what the sources disagree on.
  std::vector<Finding> notes;
  // Why some path was not followed.
  std::optional<std::string> obstacle;
  // Of the kernel and the functions that it calls.
  u64 instructions = 0;
};

// What it cannot do is an obstacle. Throws InputError for a damaged code object.
Scan scan_kernel(const LoadedKernel& kernel, const ScanSettings& settings);
// Throws Unsupported for too much code.
Scan scan_kernel(const KernelContext& context, const ScanSettings& settings);

}  // namespace lanediff
