#pragma once

#include "emulator/dispatch.h"
#include "emulator/global_memory.h"
#include "emulator/run.h"

namespace lanediff {

// A workgroup's way to memory. Every access is checked against its bounds here, and shown to the observers.
class MemoryPort {
 public:
  MemoryPort(const Dispatch& dispatch, GlobalMemory& global, const RunOptions& options,
             const Observers& observers);

  void reset_lds(u64 workgroup);
  // Checks an access, shows it to the observers, and completes it. Throws OutOfBounds.
  void locate(Wave& wave, const Instruction& instruction, Access& access);
  // For the access that was just located. They last until the next one, or until `close`.
  const LanePointers& point(Wave& wave, const Access& access);
  const LanePointers& open(Wave& wave, const Instruction& instruction, Access access) {
    locate(wave, instruction, access);
    return point(wave, access);
  }
  // Must follow each instruction. A lane's scratch is not contiguous, so its pointers lead to copies.
  void close() {
    if (copied_from_ != nullptr) copy_back();
  }
  bool is_shared_with_threads(Access::Space space) const {
    return space == Access::Space::Global && options_.threads > 1;
  }

  // For a Reorderer. The address must be within bounds.
  u8& global_byte(u64 address);
  bool was_last_opened(const u8& byte) const;

  void wave_sleeps() { global_.wave_sleeps(); }

  // Whether the last few accesses have only asked again, and got the same answers. It says so once.
  bool has_spun() {
    if (futile_polls_ < kPollsInASpin) return false;
    futile_polls_ = 0;
    ++activity_.spins;
    return true;
  }

  const Bytes& lds() const { return lds_; }
  const Dispatch& dispatch() const { return dispatch_; }
  const RunOptions& options() const { return options_; }
  const Disturbance& disturbance() const { return options_.disturbance; }

  struct Activity {
    bool has_used_atomics = false;
    u64 global_loads = 0;
    u64 global_stores = 0;
    // Loads that ask again for what the same instruction last asked for, as a spin on a flag does.
    u64 polls = 0;
    u64 spins = 0;
  };
  const Activity& activity() const { return activity_; }

 private:
  static constexpr unsigned kPollsInASpin = 8;

  struct Poll {
    u64 address = 0;
    u32 answer = 0;
  };

  void resolve(Wave& wave, Access& access);
  void copy_back();
  void resolve_past_faults(Wave& wave, Access& access);
  void resolve_global(Access& access);
  void apply_lds_limit(const Wave& wave, const Instruction& instruction, Access& access);
  void set_aside_reads_past_lds(const Wave& wave, const Instruction& instruction, Access& access);
  void resolve_lds(Access& access);
  void resolve_scratch(Wave& wave, Access& access);
  void note_activity(const Instruction& instruction, const Access& access);

  const Dispatch& dispatch_;
  GlobalMemory& global_;
  const RunOptions& options_;
  const Observers& observers_;
  // What hardware allocates, and then zeros for the widest read.
  Bytes lds_;
  std::array<std::vector<Observer*>, 3> watchers_by_space_;
  Survey survey_;
  std::uintptr_t host_origin_ = 0;
  LanePointers pointers_{};
  alignas(8) std::array<std::array<u8, 16>, kMaxLanes> scratch_copies_;
  // Set while those must be written back.
  Scratch* copied_from_ = nullptr;
  // Most loops use a few allocations in turn.
  std::array<Allocation*, 8> recent_allocations_{};
  u64 opened_lanes_ = 0;
  unsigned opened_bytes_ = 0;
  // Where lanes that are out of bounds go, in a run that carries on.
  alignas(8) std::array<u8, 64> nowhere_{};
  Activity activity_;
  std::array<Poll, 16> last_polls_{};
  unsigned futile_polls_ = 0;
};

}  // namespace lanediff
