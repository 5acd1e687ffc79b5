#pragma once

// RDNA interlocks nearly everything. What is left is not a count of wait states, so each rule follows the
// path by itself.

#include "checks/citation.h"
#include "checks/hazard/rules.h"

namespace lanediff::hazard {

// An earlier instruction that a rule still has in mind. The rule gives the numbers their meaning.
struct Mark {
  const Instruction* instruction;
  unsigned age = 0;
  unsigned state = 0;
  Reg reg = 0;

  auto operator<=>(const Mark&) const = default;
};

// Oldest first. The less it holds, the fewer histories a block is checked for.
using Trail = std::vector<Mark>;

struct Breach {
  const Instruction* earlier = nullptr;
  std::optional<Reg> reg;
  // A note where the sources disagree.
  Alarm::Weight weight = Alarm::Weight::Finding;
};

using Outcome = std::optional<Breach>;

struct RdnaRow {
  Rule rule;
  Generations generations;
  // All empty where no manual lists it.
  Sections sections;
  std::string_view mend;
  // Sees every instruction in turn.
  Outcome (*follow)(Trail&, const Step&);
  bool needs_wave64 = false;
};

constexpr Generations kRdna{Generation::Rdna2, Generation::Rdna3};
constexpr Generations kRdna3 = only(Generation::Rdna3);

constexpr std::string_view kOnlyInBackend = "LLVM's AMDGPU backend; no manual lists it";

// Results that are used too soon.
std::span<const RdnaRow> forwarding_rows();
// Clauses, and other instructions that limit what may stand near them.
std::span<const RdnaRow> sequence_rows();
// Operands that one instruction cannot have.
std::span<const RdnaRow> operand_rows();

// Of a VALU instruction.
bool has_literal(const Instruction& instruction);

}  // namespace lanediff::hazard
