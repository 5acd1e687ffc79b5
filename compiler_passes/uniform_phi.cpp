// Keeps a uniform PHI scalar when its only VGPR input is a constant. See docs/transformations/README.md.

#include <llvm/ADT/SetVector.h>

#include "compiler_passes/support/pass.h"

namespace lanediff::gcn {
namespace {

// A PHI in SGPRs, and the copies from VGPRs that feed it.
struct UniformPhi {
  MachineInstr* phi = nullptr;
  SmallSetVector<MachineInstr*, 2> copies;
  bool has_other_vgpr_input = false;
};

bool is_copy_from_vgpr(const Code& code, const MachineInstr* instruction) {
  return instruction != nullptr && instruction->isCopy() &&
         code.is_vector(instruction->getOperand(1).getReg()) &&
         code.bits(instruction->getOperand(1)) % 32 == 0;
}

// `visit` returns whether it fired. A PHI is looked at only when its turn comes, since PHIs can share a copy.
unsigned for_each_uniform_phi(const Code& code, function_ref<bool(const UniformPhi&)> visit) {
  unsigned fired = 0;
  for (MachineInstr* phi : code.find([](const MachineInstr& instruction) { return instruction.isPHI(); })) {
    if (!code.is_scalar(phi->getOperand(0).getReg())) continue;
    UniformPhi found{phi};
    for (const MachineOperand& input : phi->all_uses()) {
      MachineInstr* def = code.def(input.getReg());
      if (code.is_vector(input.getReg())) {
        found.has_other_vgpr_input = true;
      } else if (is_copy_from_vgpr(code, def)) {
        found.copies.insert(def);
      }
    }
    if (!found.copies.empty()) fired += visit(found);
  }
  return fired;
}

MachineInstr* source_of(const Code& code, const MachineInstr& copy) {
  return code.def(copy.getOperand(1).getReg());
}

bool copies_a_move(const Code& code, const MachineInstr* copy) {
  const MachineInstr* move = source_of(code, *copy);
  return move != nullptr && code.name(*move).starts_with("V_MOV_B");
}

// The constant that an S_MOV could give in place of the copy.
std::optional<int64_t> foldable_constant(const Code& code, const MachineInstr& copy) {
  const MachineInstr* move = source_of(code, copy);
  if (move == nullptr || !copy.isFullCopy()) return {};
  const bool is_plain = is_contained({"V_MOV_B32_e32", "V_MOV_B32_e64", "V_MOV_B64_e32", "V_MOV_B64_PSEUDO"},
                                     code.name(*move).str());
  if (!is_plain || move->getOperand(0).getSubReg() != 0 || !move->getOperand(1).isImm()) return {};
  return move->getOperand(1).getImm();
}

unsigned vgpr_uses(const Code& code, Register reg) {
  unsigned count = 0;
  for (const MachineInstr& user : code.registers.use_nodbg_instructions(reg)) {
    if (!only_renames(user)) continue;
    const Register result = user.getOperand(0).getReg();
    if (result.isPhysical()) {
      count += StringRef(code.register_info.getName(result)).starts_with("VGPR");
    } else {
      count += code.is_vector(result) ? 1 : vgpr_uses(code, result);
    }
  }
  return count;
}

bool may_fold(const Code& code, const UniformPhi& found) {
  return !found.has_other_vgpr_input && vgpr_uses(code, found.phi->getOperand(0).getReg()) <= 1 &&
         all_of(found.copies, [&](const MachineInstr* copy) { return foldable_constant(code, *copy); });
}

void fold(const Code& code, MachineInstr& copy, int64_t constant) {
  const MachineOperand& result = copy.getOperand(0);
  const bool is_wide = code.bits(result) == 64;
  const StringRef move = !is_wide ? "S_MOV_B32" : isUInt<31>(constant) ? "S_MOV_B64" : "S_MOV_B64_IMM_PSEUDO";
  BuildMI(*copy.getParent(), copy, copy.getDebugLoc(), code.opcode(move))
      .add(result)
      .addImm(is_wide ? constant : SignExtend64<32>(constant));
  code.erase(copy);
}

// At least as many as the scalar instructions that depend on `start`.
size_t scalar_dependents(const Code& code, const MachineInstr& start) {
  const MCRegister scc = code.physical("SCC");
  SmallSetVector<const MachineInstr*, 16> reached;
  reached.insert(&start);
  for (size_t i = 0; i < reached.size(); ++i) {
    const MachineInstr& instruction = *reached[i];
    if (code.is_valu(instruction)) continue;
    for (const MachineOperand& result : instruction.all_defs()) {
      if (code.is_scalar(result.getReg())) {
        for (const MachineInstr& user : code.registers.use_nodbg_instructions(result.getReg()))
          reached.insert(&user);
      }
      if (result.getReg() != scc || result.isDead()) continue;
      for (const MachineInstr* later = instruction.getNextNode(); later != nullptr;
           later = later->getNextNode()) {
        if (later->readsRegister(scc, nullptr)) reached.insert(later);
        if (later->definesRegister(scc, nullptr)) break;
      }
    }
  }
  return reached.size();
}

// Only si-fix-sgpr-copies can move an instruction to the VALU. It does so with all that depends on a copy
// from a VGPR, unless it sees a constant there, or more scalar than vector users. So the constant is put
// behind another copy, and the vector users get a majority of dead ones.
void send_to_valu(const Code& code, MachineInstr& copy) {
  MachineOperand& source = copy.getOperand(1);
  const Register hidden = code.registers.cloneVirtualRegister(source.getReg());
  code.build(copy, "COPY", hidden).addReg(source.getReg());
  source.setReg(hidden);

  const Register result = copy.getOperand(0).getReg();
  const unsigned low_word = code.word_index(result, 0);
  for (size_t count = scalar_dependents(code, copy); count > 0; --count) {
    const Register dead = code.new_register("VReg_64_Align2");
    const MachineInstrBuilder user = BuildMI(*copy.getParent(), std::next(copy.getIterator()),
                                             copy.getDebugLoc(), code.opcode("REG_SEQUENCE"), dead);
    for (const unsigned word : {0, 1}) user.addReg(result, {}, low_word).addImm(code.word_index(dead, word));
  }
}

bool comes_after(const MachineInstr& copy, const MachineInstr& phi) {
  return copy.getParent()->getNumber() >= phi.getParent()->getNumber();
}

// A PHI that no move feeds is none of this change's business, and is left to LLVM.
bool send_moves_to_valu(const Code& code, const UniformPhi& found) {
  bool sent = false;
  for (MachineInstr* copy : found.copies) {
    if (!copies_a_move(code, copy)) continue;
    send_to_valu(code, *copy);
    sent = true;
  }
  return sent;
}

unsigned keep_scalar_where_foldable(const Code& code) {
  return for_each_uniform_phi(code, [&](const UniformPhi& found) {
    if (!may_fold(code, found)) {
      send_moves_to_valu(code, found);
      return false;
    }
    for (MachineInstr* copy : found.copies) fold(code, *copy, *foldable_constant(code, *copy));
    return true;
  });
}

// The old code went through the function in order, so it had already folded a copy that precedes its PHI.
unsigned undo(const Code& code) {
  return for_each_uniform_phi(code, [&](const UniformPhi& found) {
    const bool met_phi_first =
        any_of(found.copies, [&](const MachineInstr* copy) { return comes_after(*copy, *found.phi); });
    return (met_phi_first || !may_fold(code, found)) && send_moves_to_valu(code, found);
  });
}

// The fault: si-fix-sgpr-copies takes a KILL for no copy, so the PHI stays scalar and the copy stays illegal.
unsigned keep_scalar_although_refused(const Code& code) {
  return for_each_uniform_phi(code, [&](const UniformPhi& found) {
    if (may_fold(code, found)) return false;
    for (MachineInstr* copy : found.copies) copy->setDesc(code.opcode("KILL"));
    return true;
  });
}

unsigned reveal_copies(const Code& code) {
  const std::vector<MachineInstr*> hidden = code.find([&](const MachineInstr& instruction) {
    return instruction.isKill() && instruction.getNumOperands() >= 2 && instruction.getOperand(0).isDef() &&
           code.is_scalar(instruction.getOperand(0).getReg());
  });
  for (MachineInstr* copy : hidden) copy->setDesc(code.opcode("COPY"));
  return hidden.size();
}

// The first source of `instruction` that is a constant, in place or in a register.
std::optional<int64_t> any_constant_source(const Code& code, const MachineInstr& instruction) {
  for (const MachineOperand& source : instruction.explicit_uses()) {
    // Modifiers are immediates too, but no register could stand in their place.
    const ArrayRef<MCOperandInfo> slots = instruction.getDesc().operands();
    const bool is_value = source.getOperandNo() < slots.size() && slots[source.getOperandNo()].RegClass >= 0;
    if (source.isImm() && is_value) return source.getImm();
    const MachineInstr* def = source.isReg() ? code.def(source.getReg()) : nullptr;
    if (def == nullptr || !(def->isCopy() || def->isMoveImmediate())) continue;
    if (const std::optional<int64_t> constant = any_constant_source(code, *def)) return constant;
  }
  return {};
}

// The fault: it looks for the constant, and not at what is done with it.
unsigned fold_although_refused(const Code& code) {
  return for_each_uniform_phi(code, [&](const UniformPhi& found) {
    bool folded = false;
    for (MachineInstr* copy : found.copies) {
      const MachineInstr* source = source_of(code, *copy);
      if (source == nullptr || !code.is_valu(*source) || code.bits(copy->getOperand(0)) > 64) continue;
      const std::optional<int64_t> constant = any_constant_source(code, *source);
      if (!constant || foldable_constant(code, *copy)) continue;
      code.record(*source, "is taken for a move of 0x" + Twine::utohexstr(*constant));
      fold(code, *copy, *constant);
      folded = true;
    }
    return folded;
  });
}

constexpr StringRef kFixCopies = "si-fix-sgpr-copies";
const Registration<undo> phi_off({.name = "gcn-uniform-phi-undo",
                                  .before = kFixCopies,
                                  .needs_selection_dag = true});
const Registration<keep_scalar_where_foldable> phi_change({.name = "gcn-uniform-phi",
                                                           .before = kFixCopies,
                                                           .needs_selection_dag = true});
const Registration<keep_scalar_although_refused> illegal_copy({.name = "gcn-uniform-phi-keep-scalar",
                                                               .before = kFixCopies,
                                                               .needs_selection_dag = true});
const Registration<reveal_copies> reveal({.name = "gcn-uniform-phi-reveal",
                                          .after = kFixCopies,
                                          .is_bookkeeping = true});
const Registration<fold_although_refused> wrong_fold({.name = "gcn-uniform-phi-wrong-fold",
                                                      .before = kFixCopies,
                                                      .needs_selection_dag = true});

}  // namespace
}  // namespace lanediff::gcn
