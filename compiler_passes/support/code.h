#pragma once

#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace lanediff::gcn {

using namespace llvm;

// A machine function, as a pass sees it. LLVM does not install its AMDGPU headers, so opcodes, registers and
// classes are found by name.
class Code {
 public:
  explicit Code(MachineFunction& function, LiveIntervals* intervals = nullptr);

  MachineFunction& function;
  MachineRegisterInfo& registers;
  const TargetInstrInfo& instruction_info;
  const TargetRegisterInfo& register_info;
  // Only for a pass that asks for them.
  LiveIntervals* intervals;
  // Null unless there is to be a report.
  std::vector<std::string>* changes = nullptr;

  // Tells the report what happens to an instruction, as in "is deleted".
  void record(const MachineInstr& instruction, const Twine& fate) const;

  // These four end the compile if LLVM has no such name.
  const MCInstrDesc& opcode(StringRef name) const;
  MCRegister physical(StringRef name) const;
  const TargetRegisterClass* register_class(StringRef name) const;
  // The subregister of `reg` that is `count` 32-bit words from `first` on, or 0 if that is all of it.
  unsigned word_index(Register reg, unsigned first, unsigned count = 1) const;

  StringRef name(const MachineInstr& instruction) const;
  bool is_valu(const MachineInstr& instruction) const { return name(instruction).starts_with("V_"); }

  // Both are false for a physical register.
  bool is_vector(Register reg) const;
  bool is_scalar(Register reg) const;
  unsigned bits(Register reg) const;
  unsigned bits(const MachineOperand& operand) const;

  // The one instruction that writes a virtual register, else null.
  MachineInstr* def(Register reg) const;
  // All that match, so that the caller may erase them.
  std::vector<MachineInstr*> find(function_ref<bool(const MachineInstr&)> matches) const;
  // Starts an instruction that writes `result`. Its implicit defs, such as SCC, are marked dead.
  MachineInstrBuilder build(MachineInstr& before, StringRef opcode_name, Register result) const;
  Register new_register(StringRef class_name) const;
  // Erases the def of `reg` if nothing reads it, and then likewise the defs that it read. In SSA form only.
  void erase_if_unused(Register reg) const;
  // Erases an instruction, and whatever only it needed.
  void erase(MachineInstr& instruction) const;
};

// A COPY or a REG_SEQUENCE.
inline bool only_renames(const MachineInstr& instruction) {
  return instruction.isCopy() || instruction.isRegSequence();
}

// Whether it computes its results from its operands and does nothing else.
bool is_pure(const MachineInstr& instruction);

}  // namespace lanediff::gcn
