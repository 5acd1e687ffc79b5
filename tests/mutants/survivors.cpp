#include "tests/mutants/survivors.h"

#include <algorithm>

#include "checks/wait_counters.h"
#include "emulator/run.h"

namespace lanediff {
namespace {

// In rising order of how much a wait does.
enum class Effect : u8 { Nothing, Stores, Loads };

struct Use {
  Effect effect = Effect::Nothing;
  const Instruction* self = nullptr;
  const Instruction* before = nullptr;
  const Instruction* after = nullptr;
};

class UseRecorder final : public Observer {
 public:
  UseRecorder(const Dispatch& dispatch, std::map<u64, Use>& uses)
      : dispatch_(dispatch), uses_(uses), waves_(dispatch.waves_per_workgroup, {WaitCounters(dispatch)}) {}

  void wave_started(const Wave& wave, std::span<const PresetRegister>) override {
    waves_[wave.index] = State{WaitCounters(dispatch_)};
  }

  void block_ran(const Wave& wave, const Block& block) override {
    State& state = waves_[wave.index];
    for (const Instruction& instruction : block.instructions) {
      if (state.previous != nullptr && uses_.contains(state.previous->address))
        uses_[state.previous->address].after = &instruction;
      const Control control = instruction.opcode->control;
      if (control == Control::Wait || control == Control::Nop) {
        Use& use = uses_[instruction.address];
        use.self = &instruction;
        use.before = state.previous;
        if (control == Control::Wait) use.effect = std::max(use.effect, wait(state, instruction));
      } else if (is_memory(instruction.format)) {
        state.pending.emplace_back(state.counters.ticket_for(instruction),
                                   instruction.result ? Effect::Loads : Effect::Stores);
        state.counters.issue(state.pending.back().first);
        if (state.pending.back().first.is_done()) state.pending.pop_back();
      }
      state.previous = &instruction;
    }
  }

 private:
  struct State {
    WaitCounters counters;
    std::vector<std::pair<Ticket, Effect>> pending;
    const Instruction* previous = nullptr;
  };

  Effect wait(State& state, const Instruction& waitcnt) const {
    Effect effect = Effect::Nothing;
    for (auto& [ticket, kind] : state.pending) {
      state.counters.settle(ticket, counter_rules(dispatch_.program.processor().family()).counts_of(waitcnt));
      if (ticket.is_done()) effect = std::max(effect, kind);
    }
    std::erase_if(state.pending, [](const auto& entry) { return entry.first.is_done(); });
    return effect;
  }

  const Dispatch& dispatch_;
  std::map<u64, Use>& uses_;
  std::vector<State> waves_;
};

std::string reason_for(const Use& use) {
  if (use.self->opcode->control == Control::Nop) {
    const bool is_between_accesses =
        use.before != nullptr && is_memory(use.before->format) && is_memory(use.after->format);
    return is_between_accesses ? "s_nop: breaks a clause" : "s_nop: adds wait states";
  }
  if (use.effect == Effect::Nothing) return "s_waitcnt: nothing that it waits for is in flight";
  const std::string what =
      use.effect == Effect::Stores ? "s_waitcnt: waits for stores alone" : "s_waitcnt: waits for loads";
  const Control next = use.after->opcode->control;
  const bool is_at_call =
      next == Control::Jump || (use.before != nullptr && use.before->opcode->control == Control::Jump);
  return what + (next == Control::Barrier ? ", at a barrier" : is_at_call ? ", at a call or return" : "");
}

}  // namespace

std::map<u64, std::string> reasons_to_survive(const Dispatch& dispatch) {
  std::map<u64, Use> uses;
  run_on_emulator(dispatch, {.make_observers = one_observer<UseRecorder>(dispatch, uses)});
  std::map<u64, std::string> reasons;
  for (const auto& [address, use] : uses) reasons[address] = reason_for(use);
  return reasons;
}

}  // namespace lanediff
