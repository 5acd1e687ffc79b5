#include "compiler_passes/support/code.h"

#include <mutex>

namespace lanediff::gcn {
namespace {

// The tables are the same for every GCN processor, so each name is searched for once.
unsigned number_of(StringRef kind, StringRef name, unsigned first, unsigned end,
                   function_ref<StringRef(unsigned)> name_of) {
  static std::mutex mutex;
  static std::map<std::pair<StringRef, std::string>, unsigned> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace({kind, name.str()}, first);
  unsigned& number = entry->second;
  while (is_new && number < end && name_of(number) != name) ++number;
  if (number == end) report_fatal_error("this LLVM has no " + kind + " named " + name);
  return number;
}

}  // namespace

Code::Code(MachineFunction& function, LiveIntervals* intervals)
    : function(function),
      registers(function.getRegInfo()),
      instruction_info(*function.getSubtarget().getInstrInfo()),
      register_info(*function.getSubtarget().getRegisterInfo()),
      intervals(intervals) {}

const MCInstrDesc& Code::opcode(StringRef name) const {
  return instruction_info.get(number_of("opcode", name, 0, instruction_info.getNumOpcodes(),
                                        [&](unsigned i) { return instruction_info.getName(i); }));
}

MCRegister Code::physical(StringRef name) const {
  return number_of("register", name, 1, register_info.getNumRegs(),
                   [&](unsigned i) { return register_info.getName(i); });
}

const TargetRegisterClass* Code::register_class(StringRef name) const {
  return register_info.getRegClass(
      number_of("register class", name, 0, register_info.getNumRegClasses(),
                [&](unsigned i) { return register_info.getRegClassName(register_info.getRegClass(i)); }));
}

unsigned Code::word_index(Register reg, unsigned first, unsigned count) const {
  if (bits(reg) <= 32 * count) return 0;
  std::string name = "sub" + std::to_string(first);
  for (unsigned word = first + 1; word < first + count; ++word) name += "_sub" + std::to_string(word);
  return number_of("subregister", name, 1, register_info.getNumSubRegIndices(),
                   [&](unsigned i) { return register_info.getSubRegIndexName(i); });
}

void Code::record(const MachineInstr& instruction, const Twine& fate) const {
  // Printing an instruction takes time in proportion to its whole function.
  constexpr size_t kMostRecorded = 8;
  if (changes == nullptr || changes->size() == kMostRecorded) return;
  std::string text;
  raw_string_ostream stream(text);
  instruction.print(stream, true, false, true, false, &instruction_info);
  const StringRef essence = StringRef(text).split(" :: ").first.split(", implicit").first;
  changes->push_back(("`" + essence + "` " + fate).str());
}

StringRef Code::name(const MachineInstr& instruction) const {
  return instruction_info.getName(instruction.getOpcode());
}

bool Code::is_vector(Register reg) const {
  return reg.isVirtual() && register_info.isDivergentRegClass(registers.getRegClass(reg));
}

bool Code::is_scalar(Register reg) const { return reg.isVirtual() && !is_vector(reg); }

unsigned Code::bits(Register reg) const { return register_info.getRegSizeInBits(reg, registers); }

unsigned Code::bits(const MachineOperand& operand) const {
  return operand.getSubReg() != 0 ? register_info.getSubRegIdxSize(operand.getSubReg())
                                  : bits(operand.getReg());
}

MachineInstr* Code::def(Register reg) const {
  return reg.isVirtual() ? registers.getUniqueVRegDef(reg) : nullptr;
}

std::vector<MachineInstr*> Code::find(function_ref<bool(const MachineInstr&)> matches) const {
  std::vector<MachineInstr*> found;
  for (MachineBasicBlock& block : function) {
    for (MachineInstr& instruction : block.instrs()) {
      if (matches(instruction)) found.push_back(&instruction);
    }
  }
  return found;
}

MachineInstrBuilder Code::build(MachineInstr& before, StringRef opcode_name, Register result) const {
  const MachineInstrBuilder built =
      BuildMI(*before.getParent(), before, before.getDebugLoc(), opcode(opcode_name), result);
  for (MachineOperand& operand : built->all_defs()) {
    if (operand.isImplicit()) operand.setIsDead();
  }
  return built;
}

Register Code::new_register(StringRef class_name) const {
  return registers.createVirtualRegister(register_class(class_name));
}

void Code::erase_if_unused(Register reg) const {
  MachineInstr* instruction = def(reg);
  if (instruction == nullptr || !is_pure(*instruction)) return;
  const bool is_needed = any_of(instruction->all_defs(), [&](const MachineOperand& result) {
    return result.getReg().isVirtual() ? !registers.use_nodbg_empty(result.getReg()) : !result.isDead();
  });
  if (is_needed) return;
  registers.markUsesInDebugValueAsUndef(reg);
  erase(*instruction);
}

void Code::erase(MachineInstr& instruction) const {
  SmallVector<Register> sources;
  for (const MachineOperand& operand : instruction.all_uses()) sources.push_back(operand.getReg());
  instruction.eraseFromParent();
  for (const Register source : sources) erase_if_unused(source);
}

bool is_pure(const MachineInstr& instruction) {
  bool saw_store = true;
  return instruction.isSafeToMove(saw_store) && !instruction.mayLoadOrStore() && !instruction.isInlineAsm() &&
         !instruction.isBundled();
}

}  // namespace lanediff::gcn
