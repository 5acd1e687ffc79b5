#pragma once

// Kernels that run single instructions on pointed operands, so that two devices can be held against each
// other.

#include "case/launch.h"
#include "case/target.h"
#include "isa/opcode.h"

namespace lanediff {

// One dword of an operand, a flag or memory, for all lanes. The kernel loads it from its place in the buffer
// before the instruction, and stores it back afterwards.
struct ProbeSlot {
  std::string name;
  // Of the whole operand, whose dwords are consecutive slots.
  Type type = Type::Int32;
  unsigned dword = 0;
  bool is_result = false;
  // Every 16 lanes hold the same, as WMMA's factors must.
  bool repeats_rows = false;
};

struct Probe {
  std::string instruction;
  bool is_approximate = false;
  std::vector<ProbeSlot> slots;
};

// Each workgroup is one wave of the processor's usual size, and runs all the probes on operands of its own.
// The first buffer holds, for each workgroup, each probe's slots in order.
struct ProbeKernel {
  std::vector<Probe> probes;
  std::string ir;
  Launch launch;
};

// Every supported ALU, matrix, LDS and global instruction that leaves control flow and modes alone, and
// samples of DPP, SDWA and the modifiers. Throws Unsupported for a target that the emulator lacks.
std::vector<ProbeKernel> make_probe_kernels(const Target& target);

// Where the outputs of two devices differ: a line for each instruction, with its first such lane.
std::vector<std::string> differing_probes(const ProbeKernel& kernel, const Bytes& emulated,
                                          const Bytes& real);

}  // namespace lanediff
