#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "emulator/access.h"
#include "emulator/wave.h"

namespace lanediff {

// How checkers and tracers watch the emulator. One instance sees one workgroup at a time, from one thread.
class Observer {
 public:
  virtual ~Observer() = default;

  // Each is asked once, and spares the observer the calls that it has no use for.
  virtual bool watches_block(const DecodedBlock&) const { return true; }
  virtual bool watches_space(Access::Space) const { return true; }

  virtual void workgroup_started() {}
  virtual void wave_started(const Wave&, std::span<const PresetRegister>) {}
  // All of the block has run but its last instruction. EXEC is what every instruction in it sees.
  virtual void block_ran(const Wave&, const DecodedBlock&) {}
  // The block's last instruction is about to make this access, which is within bounds.
  virtual void accessing(const Wave&, const Instruction&, const Access&) {}
  // These lanes read past the kernel's LDS, and are in no Access. They get zeros, or junk where hardware's
  // allocation is larger than what was asked for.
  virtual void reading_past_lds(const Wave&, const Instruction&, u64 /*lanes*/, bool /*gets_junk*/) {}
  virtual void barrier_released() {}

  // Its place among those that watch one workgroup.
  void take_seat(unsigned index) { seat_ = 1U << index; }

 protected:
  // While a wave is idle, block_ran is called only for blocks that end in a memory instruction.
  void set_idle(const Wave& wave, bool is_idle) const { wave.observer_mask.set_idle(seat_, is_idle); }
  // block_ran need not be called again for this wave and block, while no other lanes are on.
  void has_seen(const Wave& wave, const DecodedBlock& block, u64 lanes) const {
    wave.observer_mask.spare(seat_, block.id, lanes);
  }
  static void forget_seen_blocks(const Wave& wave) { wave.observer_mask.spare_nobody(); }

 private:
  u32 seat_ = 0;
};

using Observers = std::vector<std::unique_ptr<Observer>>;
using MakeObservers = std::function<Observers()>;

// The arguments must outlive the run.
template <class Watcher, class... Arguments>
MakeObservers one_observer(Arguments&... arguments) {
  return [&arguments...] {
    Observers observers;
    observers.push_back(std::make_unique<Watcher>(arguments...));
    return observers;
  };
}

}  // namespace lanediff
