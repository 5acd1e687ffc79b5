#pragma once

#include <deque>

#include "emulator/wave.h"

namespace lanediff {

// Thrown when every wave waits at a barrier that one of them has not signalled.
struct Deadlock {};

// A workgroup's barrier (RDNA4, section 5.6). The s_barrier of earlier generations is a signal and a wait.
class Barrier {
 public:
  explicit Barrier(std::deque<Wave>& waves) : waves_(waves) {}

  // Runs one of the barrier's instructions. Throws Unsupported.
  void execute(Wave& wave, const Instruction& instruction) const;
  // Returns whether all waves that have not ended had signalled. They may then pass their waits.
  bool release() const;

 private:
  unsigned members() const;
  unsigned signals() const;

  std::deque<Wave>& waves_;
};

}  // namespace lanediff
