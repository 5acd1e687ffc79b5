#include "emulator/random_rounding.h"

#include <cfenv>

#include "support/scrambled.h"

namespace lanediff {

bool may_round(const Instruction& instruction) {
  if (instruction.pair) return std::ranges::any_of(*instruction.pair, may_round);
  const Opcode* opcode = instruction.opcode;
  // Every build converts an integer alike.
  return opcode != nullptr &&
         ((opcode->result.is_float() && opcode->sources[0].is_float()) || opcode->matrix ||
          opcode->has(Trait::WaveMatrix) || opcode->memory.kind == MemoryOperation::Kind::Atomic);
}

RandomRounding::RandomRounding(u64 seed, const Wave& wave)
    : choices_(scrambled(scrambled(scrambled(seed / 2) + wave.workgroup) + wave.index) +
               wave.registers.clock),
      is_opposite_(seed % 2 != 0) {}

RandomRounding::~RandomRounding() { std::fesetround(FE_TONEAREST); }

void RandomRounding::choose_for(const Instruction& instruction) {
  const bool goes_up = bit(scrambled(choices_++), 0) != is_opposite_;
  std::fesetround(!may_round(instruction) ? FE_TONEAREST : goes_up ? FE_UPWARD : FE_DOWNWARD);
}

}  // namespace lanediff
