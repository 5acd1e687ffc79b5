// Forms memory clauses that XNACK can replay. See docs/transformations/README.md.

#include <llvm/ADT/SetVector.h>
#include <llvm/CodeGen/MachineInstrBundle.h>

#include "compiler_passes/support/pass.h"

namespace lanediff::gcn {
namespace {

constexpr size_t kLongestClause = 15;
// All of a clause's registers are live at once, so this many words bound what it adds to the pressure.
constexpr unsigned kMostWords = 48;

using Clause = SmallVector<MachineInstr*, 8>;

// A target that does not say "off" may run with XNACK on.
bool may_replay(const Code& code) {
  const TargetSubtargetInfo& target = code.function.getSubtarget();
  bool is_off = false;
  for (const StringRef feature : split(target.getFeatureString(), ',')) {
    if (feature == "+xnack" || feature == "-xnack") is_off = feature == "-xnack";
  }
  return !is_off && target.checkFeatures("+xnack-support");
}

enum class Load { None, Scalar, Vector };

Load load_kind(const Code& code, const MachineInstr& instruction) {
  if (!instruction.mayLoad() || instruction.mayStore() || instruction.getNumExplicitDefs() == 0)
    return Load::None;
  const StringRef unit = code.name(instruction).split('_').first;
  if (unit == "S") return Load::Scalar;
  const bool is_vector =
      is_contained({"GLOBAL", "FLAT", "SCRATCH", "BUFFER", "TBUFFER", "IMAGE"}, unit.str());
  return is_vector ? Load::Vector : Load::None;
}

LaneBitmask lanes_of(const Code& code, const MachineOperand& operand) {
  // An `undef` def ends the values of the other lanes too.
  return operand.getSubReg() != 0 && !(operand.isDef() && operand.isUndef())
             ? code.register_info.getSubRegIndexLaneMask(operand.getSubReg())
             : code.registers.getMaxLaneMaskForVReg(operand.getReg());
}

bool overlap(const Code& code, const MachineOperand& a, const MachineOperand& b) {
  if (!code.register_info.regsOverlap(a.getReg(), b.getReg())) return false;
  return a.getReg().isPhysical() || (lanes_of(code, a) & lanes_of(code, b)).any();
}

bool writes_source_of(const Code& code, const MachineInstr& writer, const MachineInstr& reader) {
  return any_of(writer.all_defs(), [&](const MachineOperand& result) {
    return any_of(reader.all_uses(),
                  [&](const MachineOperand& source) { return overlap(code, result, source); });
  });
}

bool is_coalesced(const MachineInstr& load) {
  return any_of(load.all_uses(),
                [&](const MachineOperand& source) { return source.getReg() == load.getOperand(0).getReg(); });
}

bool can_join(const Code& code, const Clause& clause, const MachineInstr& load) {
  if (clause.size() == kLongestClause || load_kind(code, load) != load_kind(code, *clause.front()))
    return false;
  std::map<std::pair<unsigned, unsigned>, unsigned> words;
  const auto count = [&](const MachineInstr& member) {
    for (const MachineOperand& operand : member.operands()) {
      if (operand.isReg() && operand.getReg().isVirtual())
        words[{operand.getReg(), operand.getSubReg()}] = divideCeil(code.bits(operand), 32);
    }
  };
  count(load);
  for (const MachineInstr* member : clause) {
    if (writes_source_of(code, *member, load) || writes_source_of(code, load, *member)) return false;
    count(*member);
  }
  unsigned total = 0;
  for (const unsigned size : make_second_range(words)) total += size;
  return total <= kMostWords;
}

// Runs of two or more loads of one kind, of which none reads what another writes.
std::vector<Clause> find_clauses(const Code& code, bool admits_coalesced) {
  std::vector<Clause> clauses;
  if (!may_replay(code)) return clauses;
  const auto is_awkward = [](const MachineOperand& operand) {
    return operand.isFI() || (operand.isReg() && operand.isTied());
  };
  for (MachineBasicBlock& block : code.function) {
    bool is_open = false;
    for (MachineInstr& instruction : block) {
      if (instruction.isDebugInstr()) continue;
      const bool is_member =
          load_kind(code, instruction) != Load::None && none_of(instruction.operands(), is_awkward) &&
          instruction.getOperand(0).getReg().isVirtual() && (admits_coalesced || !is_coalesced(instruction));
      if (is_member && !(is_open && can_join(code, clauses.back(), instruction))) clauses.emplace_back();
      if (is_member) clauses.back().push_back(&instruction);
      is_open = is_member;
    }
  }
  erase_if(clauses, [](const Clause& clause) { return clause.size() < 2; });
  return clauses;
}

// The virtual registers whose live intervals an edit has outdated.
class Touched {
 public:
  void add(const MachineInstr& instruction) {
    for (const MachineOperand& operand : instruction.operands()) {
      if (operand.isReg() && operand.getReg().isVirtual()) registers_.insert(operand.getReg());
    }
  }

  void recompute(const Code& code) const {
    for (const Register reg : registers_) {
      code.registers.clearKillFlags(reg);
      code.intervals->removeInterval(reg);
      code.intervals->createAndComputeVirtRegInterval(reg);
    }
  }

 private:
  SetVector<Register> registers_;
};

// LLVM's own pass has ended each of its clauses with KILLs.
unsigned undo(const Code& code) {
  unsigned fired = 0;
  Touched touched;
  for (MachineInstr* load :
       code.find([&](const MachineInstr& one) { return load_kind(code, one) != Load::None; })) {
    const auto is_mark = [](const MachineInstr* one) {
      return one != nullptr && one->isKill() && one->all_defs().empty();
    };
    fired += is_mark(load->getNextNode());
    while (is_mark(load->getNextNode())) {
      MachineInstr& mark = *load->getNextNode();
      touched.add(mark);
      code.intervals->RemoveMachineInstrFromMaps(mark);
      mark.eraseFromParent();
    }
  }
  touched.recompute(code);
  return fired;
}

// A KILL after the clause reads its sources, so no result can be given one of their registers.
unsigned form_clauses(const Code& code) {
  const std::vector<Clause> clauses = find_clauses(code, false);
  Touched touched;
  for (const Clause& clause : clauses) {
    MachineInstr& last = *clause.back();
    const MachineInstrBuilder kill =
        BuildMI(*last.getParent(), std::next(last.getIterator()), DebugLoc(), code.opcode("KILL"));
    for (const MachineInstr* load : clause) {
      for (const MachineOperand& source : load->all_uses()) {
        if (source.getReg().isVirtual() && !source.isUndef())
          kill.addReg(source.getReg(), {}, source.getSubReg());
      }
    }
    code.intervals->InsertMachineInstrInMaps(*kill);
    touched.add(*kill);
  }
  touched.recompute(code);
  return clauses.size();
}

// The fault: an early-clobber def comes before the bundle's uses. A load whose result is its own address then
// seems to read that result, and what set up the address seems dead.
unsigned bundle_coalesced_loads(const Code& code) {
  unsigned fired = 0;
  Touched touched;
  for (const Clause& clause : find_clauses(code, true)) {
    if (none_of(clause, [](const MachineInstr* load) { return is_coalesced(*load); })) continue;
    code.record(**find_if(clause, [](const MachineInstr* load) { return is_coalesced(*load); }),
                "is bundled, and seems to read its own result");
    MachineInstr& first = *clause.front();
    const MachineInstrBuilder bundle =
        BuildMI(*first.getParent(), first, first.getDebugLoc(), code.opcode("BUNDLE"));
    code.intervals->ReplaceMachineInstrInMaps(first, *bundle);
    for (MachineInstr* member = &first; member != clause.back()->getNextNode();
         member = member->getNextNode()) {
      if (member != &first && !member->isDebugInstr()) code.intervals->RemoveMachineInstrFromMaps(*member);
      member->bundleWithPred();
    }
    for (MachineInstr* load : clause) {
      for (MachineOperand& result : load->defs()) {
        result.setIsEarlyClobber();
        bundle.add(result);
      }
    }
    for (const MachineInstr* load : clause) {
      for (const MachineOperand& source : load->all_uses()) bundle.add(source);
    }
    touched.add(*bundle);
    ++fired;
  }
  touched.recompute(code);
  return fired;
}

// The loads of one kind that lie next to each other, going from `start` by `step`.
Clause adjacent_loads(const Code& code, MachineInstr& start,
                      function_ref<MachineInstr*(MachineInstr&)> step) {
  Clause loads;
  for (MachineInstr* one = step(start); one != nullptr; one = step(*one)) {
    if (one->isMetaInstruction() || one->isBundle()) continue;
    const Load kind = load_kind(code, *one);
    if (kind == Load::None || (!loads.empty() && kind != load_kind(code, *loads.front()))) break;
    loads.push_back(one);
  }
  return loads;
}

// The fault: it takes out the s_nop with which the hazard recognizer splits a clause that overwrites a
// source.
unsigned leave_unbroken(const Code& code) {
  unsigned fired = 0;
  for (MachineInstr* nop : code.find([&](const MachineInstr& one) { return code.name(one) == "S_NOP"; })) {
    Clause loads = adjacent_loads(code, *nop, [](MachineInstr& one) { return one.getPrevNode(); });
    const Clause below = adjacent_loads(code, *nop, [](MachineInstr& one) { return one.getNextNode(); });
    if (nop->getOperand(0).getImm() != 0 || loads.empty() || below.empty() ||
        load_kind(code, *loads.front()) != load_kind(code, *below.front()))
      continue;
    loads.push_back(below.front());
    const bool overwrites_source = any_of(loads, [&](const MachineInstr* writer) {
      return any_of(loads,
                    [&](const MachineInstr* reader) { return writes_source_of(code, *writer, *reader); });
    });
    if (!overwrites_source) continue;
    code.record(*below.front(), "loses the s_nop before it");
    nop->eraseFromBundle();
    ++fired;
  }
  return fired;
}

// This follows si-form-memory-clauses, at which LLVM cannot start a pipeline.
constexpr StringRef kNext = "amdgpu-pre-ra-long-branch-reg";
const Registration<undo> clause_off({.name = "gcn-xnack-clause-undo",
                                     .before = kNext,
                                     .needs_intervals = true});
const Registration<form_clauses> clause_change({.name = "gcn-xnack-clause",
                                                .before = kNext,
                                                .needs_intervals = true});
const Registration<bundle_coalesced_loads> clause_fault({.name = "gcn-xnack-clause-coalesced",
                                                         .before = kNext,
                                                         .needs_intervals = true});
const Registration<leave_unbroken> unbroken({.name = "gcn-xnack-clause-unbroken",
                                             .after = "post-RA-hazard-rec"});

}  // namespace
}  // namespace lanediff::gcn
