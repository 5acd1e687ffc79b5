#include "checks/dependents.h"

#include <algorithm>
#include <map>

namespace lanediff {
namespace {

// Each register that holds something of the value, and whether lane by lane.
using Holders = std::map<Reg, bool>;

// The other scalars, such as M0, are read by instructions that do not name them.
bool holds_only_data(RegisterRange range) {
  return is_vector(range.first) || range.end() <= kVcc + 2 || range.first == kScc;
}

bool is_plain_arithmetic(const Instruction& instruction) {
  const bool keeps_lanes_apart = is_salu(instruction.format) || instruction.opcode->kernel != nullptr;
  return keeps_lanes_apart && !instruction.writes.empty() &&
         std::ranges::all_of(instruction.writes, holds_only_data);
}

// Carries only rise, so the low dword of a 64-bit sum owes nothing to the upper dword of its addend.
bool is_spared(const Instruction& instruction, Reg written, Reg read) {
  const auto is_read_by = [&](const Operand& source) { return source.registers().contains(read); };
  return instruction.op_class == OpClass::Mad64 && !instruction.result_modifiers.clamp &&
         written == instruction.result.reg && read == instruction.sources[2].reg + 1 &&
         std::ranges::count_if(instruction.sources, is_read_by) == 1 && is_read_by(instruction.sources[2]);
}

// Adds what one operation makes of `before`. Returns false if it lets the value escape.
bool follow(const Instruction& operation, const Holders& before, Holders& made) {
  for (const RegisterRange read : operation.reads) {
    for (auto held = before.lower_bound(read.first); held != before.end() && held->first < read.end();
         ++held) {
      if (!is_plain_arithmetic(operation)) return false;
      for (const RegisterRange range : operation.writes) {
        for (Reg reg = range.first; reg < range.end(); ++reg) {
          if (!is_spared(operation, reg, held->first))
            made.try_emplace(reg, is_vector(reg)).first->second &= held->second;
        }
      }
    }
  }
  return true;
}

}  // namespace

Dependents::Dependents(const DecodedBlock& block, Reg source) {
  Holders holders{{source, is_vector(source)}};
  bool is_replaced = false;
  for (const Instruction& instruction : std::span(block.instructions).first(block.instructions.size() - 1)) {
    Holders made;
    for (const Instruction& operation : instruction.operations())
      escapes |= !follow(operation, holders, made);
    for (const RegisterRange range : instruction.writes) {
      holders.erase(holders.lower_bound(range.first), holders.lower_bound(range.end()));
      is_replaced |= range.contains(source);
    }
    holders.merge(made);
  }
  if (!is_replaced) holders.erase(source);
  for (const auto& [reg, is_lane_wise] : holders) results.push_back({reg, is_lane_wise});
}

}  // namespace lanediff
