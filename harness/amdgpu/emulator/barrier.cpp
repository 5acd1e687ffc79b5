#include "emulator/barrier.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace lanediff {
namespace {

constexpr u32 kWorkgroupBarrier = ~0U;

bool is_member(const Wave& wave) { return wave.state != Wave::State::Ended; }

void require_workgroup_barrier(const Instruction& instruction) {
  const Operand& source = instruction.sources[0];
  const bool is_it = source ? source.kind == Operand::Kind::Constant && source.constant == kWorkgroupBarrier
                            : static_cast<u32>(sign_extend(instruction.immediate, 16)) == kWorkgroupBarrier;
  if (!is_it) throw Unsupported("`{}` names a barrier other than the workgroup's", instruction.text);
}

}  // namespace

unsigned Barrier::members() const { return std::ranges::count_if(waves_, is_member); }

unsigned Barrier::signals() const {
  return std::ranges::count_if(waves_,
                               [](const Wave& wave) { return is_member(wave) && wave.has_signalled; });
}

void Barrier::execute(Wave& wave, const Instruction& instruction) const {
  const Control control = instruction.opcode->control;
  if (control == Control::Barrier) {
    wave.has_signalled = true;
    wave.state = Wave::State::AtBarrier;
    return;
  }
  require_workgroup_barrier(instruction);
  // A wave alone is in no workgroup, and has no barrier.
  const bool is_alone = waves_.size() == 1;
  if (control == Control::BarrierState) {
    instruction.result.set_uniform(wave.registers,
                                   is_alone ? 0 : (signals() % members()) << 16 | members() << 4 | 1);
  } else if (control == Control::BarrierWait) {
    if (!is_alone && !std::exchange(wave.is_barrier_complete, false)) wave.state = Wave::State::AtBarrier;
  } else {
    if (wave.has_signalled) throw Unsupported("a wave signals the barrier twice with no wait between");
    if (instruction.flag_result) wave.registers.scalars[kScc] = !is_alone && signals() == 0;
    wave.has_signalled = !is_alone;
  }
}

bool Barrier::release() const {
  const unsigned arrived = signals();
  if (arrived == 0 || arrived != members()) return false;
  for (Wave& wave : waves_) {
    wave.has_signalled = false;
    wave.is_barrier_complete = wave.state == Wave::State::Ready;
    if (wave.state == Wave::State::AtBarrier) wave.state = Wave::State::Ready;
  }
  return true;
}

}  // namespace lanediff
