#pragma once

#include <deque>

#include "emulator/disturbance.h"
#include "emulator/interpreter.h"
#include "emulator/repetition.h"

namespace lanediff {

// Room for one workgroup at a time: its waves, its LDS and its observers.
class Workgroup {
 public:
  Workgroup(const Dispatch& dispatch, GlobalMemory& global, const RunOptions& options);

  // How a turn ended.
  struct Turn {
    enum class Kind : u8 {
      Stopped,
      Busy,
      // It keeps asking global memory the same question, so it may be waiting for another workgroup.
      Polling,
      // It repeats itself, and only a store by another workgroup can change that.
      Stuck,
    };

    Kind kind = Kind::Busy;
    u64 steps = 0;
    // Set when it is Stopped, and as the stop that it would be otherwise.
    Stop stop;
    // Of global memory, when it is Stuck.
    size_t memory_hash = 0;
  };

  void start(u64 id);
  // Runs its waves in turn for about `steps` instructions.
  Turn run(u64 steps);

  u64 steps() const { return steps_; }
  const MemoryPort::Activity& activity() const { return port_.activity(); }
  bool has_read_environment() const;

 private:
  void set_up_waves();
  bool run_round(u64 steps);
  Turn::Kind run_rounds(u64 steps, Turn& turn);
  Stop stop_here(Stop::Kind kind, std::string message) const;
  Bytes scalar_state() const;
  Bytes vector_state() const;

  const Dispatch& dispatch_;
  GlobalMemory& global_;
  const Disturbance& disturbance_;
  Observers observers_;
  MemoryPort port_;
  // In the order that they take turns.
  std::deque<Wave> waves_;
  const Barrier barrier_{waves_};
  Interpreter interpreter_;
  Wave* running_ = nullptr;
  u64 id_ = 0;
  u64 steps_ = 0;
  // How many rounds all its waves may spin before another workgroup has a turn.
  u64 patience_ = 1;
  RepetitionDetector repetition_;
  // A cycle with no global load in it waits for nobody.
  std::optional<u64> loads_when_last_stuck_;
};

}  // namespace lanediff
