#pragma once

#include "emulator/address_map.h"
#include "emulator/fault.h"
#include "emulator/observer_mask.h"
#include "emulator/program.h"
#include "emulator/scratch.h"
#include "isa/registers.h"

namespace lanediff {

constexpr unsigned kMaxWavesPerWorkgroup = 32;

struct Wave {
  enum class State : u8 { Ready, AtBarrier, Ended };

  Wave(unsigned index_in_workgroup, unsigned wave_size, u32 scratch_bytes)
      : registers(wave_size), scratch(scratch_bytes), index(index_in_workgroup) {}

  Registers registers;
  Scratch scratch;
  const unsigned index;
  // Counted along x first, then y, then z.
  u64 workgroup = 0;
  State state = State::Ready;
  // It has arrived at the barrier, which others have not. On RDNA 4 it may run on until it waits.
  bool has_signalled = false;
  // All have arrived, and it has yet to wait.
  bool is_barrier_complete = false;
  // What it runs next.
  const DecodedBlock* block = nullptr;
  // For a Restart: the clock at the clause's first instruction, and whether it is being run again.
  u64 clause_start = 0;
  bool is_replaying = false;
  // Observers change this, and nothing else of a wave.
  mutable ObserverMask observer_mask;

  u64 scratch_address() const { return kScratchBase + index * kScratchBytesPerWave; }
  // Right for the last instruction of the block that the wave is in.
  Site site(const Instruction& instruction) const {
    return {workgroup, index, registers.clock, &instruction};
  }
};

// A register that the hardware sets before a wave starts.
struct PresetRegister {
  Reg reg;
  u64 lanes;
};

}  // namespace lanediff
