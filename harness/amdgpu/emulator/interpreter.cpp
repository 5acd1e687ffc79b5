#include "emulator/interpreter.h"

#include "emulator/memory_instructions.h"
#include "emulator/random_rounding.h"
#include "emulator/restart.h"
#include "support/error.h"

namespace lanediff {
namespace {

// With no debugger attached, this trap does nothing (LLVM's AMDGPUUsage, "Trap Handler ABI").
constexpr u32 kDebugTrap = 3;

bool is_taken(const Registers& registers, const Opcode& branch) {
  const RegisterRange condition = branch.condition;
  if (condition.count == 0) return true;
  const u64 value = condition.count == 1 ? registers.scalars[condition.first]
                                         : registers.pair(condition.first) & registers.all_lanes;
  return (value == 0) == branch.taken_on_zero;
}

}  // namespace

Interpreter::Interpreter(MemoryPort& port, const Barrier& barrier, const Observers& observers)
    : port_(port),
      barrier_(barrier),
      dispatch_(port.dispatch()),
      disturbance_(port.disturbance()),
      observers_(observers) {
  if (observers.size() > ObserverMask::kMostObservers) throw std::logic_error("too many observers");
  for (unsigned i = 0; i < observers.size(); ++i) observers[i]->take_seat(i);
  if (!disturbance_.reorderings.empty()) reorderer_.emplace(port);
}

inline const DecodedBlock& Interpreter::follow(std::atomic<const DecodedBlock*>& link, u64 address) const {
  const DecodedBlock* block = link.load(std::memory_order_acquire);
  if (block == nullptr || block->address != address) [[unlikely]] {
    block = &dispatch_.program.block_at(address, dispatch_.wave_size);
    link.store(block, std::memory_order_release);
  }
  return *block;
}

inline u32 Interpreter::watchers_of(const DecodedBlock& block) {
  if (block.id >= watchers_.size() || watchers_[block.id] == 0) [[unlikely]]
    learn_watchers(block);
  return watchers_[block.id];
}

// A block that has come this far once also fits the descriptor.
void Interpreter::learn_watchers(const DecodedBlock& block) {
  if (block.sgprs > dispatch_.sgprs || block.vgprs > dispatch_.vgprs || block.agprs > dispatch_.agprs)
    refuse_registers(block);
  u64 watchers = u64{1} << ObserverMask::kMostObservers;
  for (unsigned i = 0; i < observers_.size(); ++i) watchers |= u64{observers_[i]->watches_block(block)} << i;
  if (block.id >= watchers_.size()) watchers_.resize(block.id + 1);
  watchers_[block.id] = watchers;
}

void Interpreter::run(Wave& wave, u64 steps) {
  const std::optional<Stepper>& stepper = port_.options().stepper;
  stepper_ = stepper && stepper->follows(wave) ? &*stepper : nullptr;
  const bool is_disturbed = disturbance_.rounding_seed || disturbance_.unfuses || reorderer_ ||
                            disturbance_.restart || stepper_ != nullptr;
  is_disturbed ? run_blocks<true>(wave, steps) : run_blocks<false>(wave, steps);
  if (stepper_ != nullptr) stepper_->paused(wave);
}

template <bool IsDisturbed>
void Interpreter::run_blocks(Wave& wave, u64 steps) {
  Registers& registers = wave.registers;
  const u64 deadline = registers.clock + steps;
  const std::span observers(observers_);
  while (true) {
    const bool is_indexed = (registers.mode & kIndexingModes) != 0 || wave.block->is_relative_move;
    const DecodedBlock& block = is_indexed ? as_indexed(wave, *wave.block) : *wave.block;
    const u32 watchers = watchers_of(block);

    const Instruction& last = block.last();
    current_ = &last;
    if (!block.has_had_lanes.load(std::memory_order_relaxed) && registers.exec() != 0) [[unlikely]]
      block.has_had_lanes.store(true, std::memory_order_relaxed);
    std::optional<RandomRounding> rounding;
    if (IsDisturbed && stepper_ != nullptr && registers.clock + block.length >= stepper_->from) {
      u64 step = registers.clock;
      for (const Instruction& instruction : block.instructions) {
        stepper_->before_each(wave, instruction, ++step);
        if (&instruction != &last) instruction.execute(registers, instruction);
      }
    } else if (IsDisturbed && disturbance_.rounding_seed) {
      rounding.emplace(*disturbance_.rounding_seed, wave);
      for (const auto& [execute, instruction] : block.body) {
        rounding->choose_for(*instruction);
        execute(registers, *instruction);
      }
      rounding->choose_for(last);
    } else if (IsDisturbed && disturbance_.unfuses) {
      for (const auto& [execute, instruction] : block.body) execute_unfused(registers, *instruction);
    } else {
      for (const auto& [execute, instruction] : block.body) execute(registers, *instruction);
    }
    registers.clock += block.length;
    const u32 deaf = wave.observer_mask.deaf_to(block.id, registers.exec(), is_memory(last.format));
    for (const unsigned i : LanesOf(watchers & ~deaf)) observers[i]->block_ran(wave, block);

    if (IsDisturbed && reorderer_) reorderer_->invalidate(wave, last);
    bool pauses = false;
    if (last.execute != nullptr) {
      (IsDisturbed && disturbance_.unfuses ? execute_unfused : last.execute)(registers, last);
    } else if (last.opcode == nullptr) {
      throw Unsupported("unsupported instruction `{}`: {}", last.text, last.unsupported_reason);
    } else {
      switch (const Control control = last.opcode->control) {
        case Control::Branch:
        case Control::Jump: {
          if (!is_taken(registers, *last.opcode)) break;
          const u64 target =
              control == Control::Jump ? last.sources[0].uniform(registers) : last.branch_target;
          if (last.result) last.result.set_uniform(registers, last.next_address());
          wave.block = &follow(block.taken, target);
          if (registers.clock >= deadline) return;
          continue;
        }
        case Control::End: wave.state = Wave::State::Ended; return;
        case Control::Barrier:
        case Control::BarrierSignal:
        case Control::BarrierWait:
        case Control::BarrierState:
          barrier_.execute(wave, last);
          pauses =
              wave.state == Wave::State::AtBarrier || (wave.has_signalled && disturbance_.yields_at_signal);
          break;
        case Control::Sleep:
          port_.wave_sleeps();
          pauses = true;
          break;
        case Control::Trap:
          if (bits(last.immediate, 7, 0) != kDebugTrap) throw Trap{};
          break;
        default:
          if (IsDisturbed && reorderer_) {
            reorderer_->execute(wave, last);
          } else if (!IsDisturbed || !disturbance_.restart) {
            execute_memory(port_, wave, last);
          } else if (execute_memory_with_restart(port_, wave, last, *disturbance_.restart)) {
            wave.block = &follow(block.taken, disturbance_.restart->first);
            continue;
          }
          pauses = port_.has_spun() || (disturbance_.wave_order == WaveOrder::Interleaved &&
                                        (last.format == Format::Ds || last.format == Format::Flat));
      }
    }
    wave.block = &follow(block.next, last.next_address());
    if (pauses) return;
  }
}

const DecodedBlock& Interpreter::as_indexed(const Wave& wave, const DecodedBlock& block) const {
  const Registers& registers = wave.registers;
  const Indexing indexing{.m0 = effective_m0(block.instructions.front(), registers.scalars[kM0]),
                          .mode = registers.mode & kIndexingModes,
                          .vgpr_end = static_cast<Reg>(kVgpr0 + dispatch_.vgprs),
                          .sgpr_end = static_cast<Reg>(dispatch_.sgprs)};
  return dispatch_.program.indexed_block_at(block.address, indexing, dispatch_.wave_size);
}

// Hardware would read the file's first register in its place, drop the write, or take an AGPR for a VGPR.
void Interpreter::refuse_registers(const DecodedBlock& block) {
  const std::array<std::tuple<const char*, Reg, Reg, unsigned>, 3> files{{
      {"SGPRs", 0, kVcc, dispatch_.sgprs},
      {dispatch_.subtarget().has_unified_vgprs() ? "VGPRs below its accum_offset" : "VGPRs", kVgpr0, kAgpr0,
       dispatch_.vgprs},
      {"AGPRs", kAgpr0, kRegisterEnd, dispatch_.agprs},
  }};
  for (const Instruction& instruction : block.instructions) {
    current_ = &instruction;
    for (const auto* ranges : {&instruction.reads, &instruction.writes}) {
      for (const RegisterRange range : *ranges) {
        for (const auto& [name, first, end, allocated] : files) {
          if (range.first < first || range.first >= end || range.end() <= first + allocated) continue;
          throw OutOfBounds{
              .rule = BoundsRule::Register,
              .message = fmt::format("the code uses {}, but the kernel descriptor allocates {} {}",
                                     register_name(range.end() - 1), allocated, name)};
        }
      }
    }
  }
}

}  // namespace lanediff
