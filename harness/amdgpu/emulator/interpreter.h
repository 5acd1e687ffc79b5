#pragma once

#include "emulator/barrier.h"
#include "emulator/memory_port.h"
#include "emulator/reorderer.h"

namespace lanediff {

// Thrown when a wave executes s_trap, as assert and abort do, or an illegal instruction.
struct Trap {};

// Runs waves, one block at a time.
class Interpreter {
 public:
  Interpreter(MemoryPort& port, const Barrier& barrier, const Observers& observers);

  // Runs until the wave ends, meets a barrier, sleeps or spins, or branches after at least `steps`
  // instructions. Throws OutOfBounds, Trap and Unsupported.
  void run(Wave& wave, u64 steps);
  // The instruction that threw.
  const Instruction* current() const { return current_; }

 private:
  // Without a disturbance of single instructions, the loop need not ask for one.
  template <bool IsDisturbed>
  void run_blocks(Wave& wave, u64 steps);
  u32 watchers_of(const DecodedBlock& block);
  void learn_watchers(const DecodedBlock& block);
  const DecodedBlock& as_indexed(const Wave& wave, const DecodedBlock& block) const;
  void refuse_registers(const DecodedBlock& block);

  const DecodedBlock& follow(std::atomic<const DecodedBlock*>& link, u64 address) const;

  MemoryPort& port_;
  const Barrier& barrier_;
  const Dispatch& dispatch_;
  const Disturbance& disturbance_;
  const Observers& observers_;
  std::optional<Reorderer> reorderer_;
  // By block, a bit for each observer, under one that says that they are known.
  std::vector<u64> watchers_;
  const Instruction* current_ = nullptr;
  // Set while the wave that it follows runs.
  const Stepper* stepper_ = nullptr;
};

}  // namespace lanediff
