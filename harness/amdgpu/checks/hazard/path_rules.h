#pragma once

// The hazards that are no count of wait states, among them all of RDNA's. Each rule follows the path itself.

#include "checks/citation.h"
#include "checks/hazard/rules.h"
#include "emulator/kernel_context.h"

namespace lanediff::hazard {

// An earlier instruction that a rule still has in mind. Each rule uses the fields that it needs.
struct Mark {
  enum class SgprUse : u8 { Read, WrittenBySalu, WrittenByValu };

  const Instruction* instruction = nullptr;
  u8 valus_since = 0;
  u8 trans_since = 0;
  u8 salus_since = 0;
  u8 wait_states_since = 0;
  u8 clause_members = 0;
  bool has_branched = false;
  // Enough has passed for some of the sources, so that a violation is only a note.
  bool is_disputed = false;
  SgprUse sgpr_use = SgprUse::Read;
  Counter counter = kVmCount;
  Reg reg = 0;
  // Of SGPR pairs, or of counters. More members never hide a violation, so two paths may be joined by a
  // union.
  u64 set = 0;

  auto operator<=>(const Mark&) const = default;
};

// Oldest first. The less it holds, the fewer histories a block is checked for.
using HazardState = std::vector<Mark>;

struct Violation {
  const Instruction* earlier = nullptr;
  std::optional<Reg> reg;
  // A note where the sources disagree.
  Alarm::Weight weight = Alarm::Weight::Finding;
};

using Outcome = std::optional<Violation>;

inline Alarm::Weight weight_of(bool is_disputed) {
  return is_disputed ? Alarm::Weight::Note : Alarm::Weight::Finding;
}

inline void keep_worse(Outcome& outcome, const Violation& violation) {
  if (!outcome || violation.weight < outcome->weight) outcome = violation;
}

struct PathStep : Step {
  const KernelContext& context;
};

// Which part of LLVM must keep a rule.
enum class Guard : u8 { Recognizer, OtherPass };

struct PathRow {
  Rule rule;
  SubtargetPredicate subtargets;
  // All empty where no manual lists it.
  Sections sections;
  std::string_view mend;
  // Sees every instruction in turn.
  Outcome (*follow)(HazardState&, const PathStep&);
  Guard guard = Guard::OtherPass;
  bool needs_wave64 = false;
  // Where each mark's fate is its own, one state can stand for two paths. Returns whether the first grew.
  bool (*join)(HazardState&, std::span<const Mark>) = nullptr;
  // It looks at no more of a marked instruction than its format, so another of that format can stand for it.
  bool needs_only_format = false;
};

constexpr SubtargetPredicate kGfx9{.without = {Feature::GFX10Insts}};
constexpr SubtargetPredicate kGfx10Plus{{Feature::GFX10Insts}};
constexpr SubtargetPredicate kGfx11Plus{{Feature::GFX11Insts}};
constexpr SubtargetPredicate kGfx12{{Feature::GFX12Insts}};

constexpr std::string_view kOnlyInBackend = "LLVM's AMDGPU backend; no manual lists it";

// Results that are used too soon.
std::span<const PathRow> forwarding_rows();
// What is overwritten before another unit has read it.
std::span<const PathRow> overwrite_rows();
// SGPRs that the VALU has read before.
std::span<const PathRow> sgpr_read_rows();
// Clauses, and other instructions that limit what may stand near them.
std::span<const PathRow> sequence_rows();
// Operands that one instruction cannot have.
std::span<const PathRow> operand_rows();
// Registers that are not what they seem: at the end of an allocation, or only half written.
std::span<const PathRow> register_rows();
std::vector<const PathRow*> all_path_rows();
std::vector<const PathRow*> path_rows_for(const KernelContext& context);

inline bool unite(HazardState& state, std::span<const Mark> others) {
  const size_t before = state.size();
  for (const Mark& mark : others) {
    if (std::ranges::find(state, mark) == state.end()) state.push_back(mark);
  }
  return state.size() != before;
}

inline bool includes(std::span<const RegisterRange> ranges, Reg reg) {
  return std::ranges::any_of(ranges, [&](RegisterRange range) { return range.contains(reg); });
}

// `added` is the value of its offset register, or zero.
std::optional<Alarm> negative_scalar_offset(const Site& site, u32 added, const Subtarget& subtarget);

// Of a VALU instruction.
bool has_literal(const Instruction& instruction);

}  // namespace lanediff::hazard
