#pragma once

#include <algorithm>

#include "checks/alarm.h"
#include "checks/hazard/operands.h"

namespace lanediff::hazard {

// The wait states that the manual and LLVM 22 each ask for. Fewer than both ask for is a finding, and fewer
// than one asks for is a note.
struct Waits {
  unsigned manual;
  unsigned llvm;
  // The later instruction cannot issue that soon in any case, so it is only a note.
  bool is_held_back = false;

  unsigned needed() const { return is_held_back ? 0 : std::min(manual, llvm); }
  unsigned advised() const { return std::max(manual, llvm); }
};

constexpr Waits agreed(unsigned count) { return {count, count}; }
constexpr Waits manual_only(unsigned count) { return {count, 0}; }
constexpr Waits llvm_only(unsigned count) { return {0, count}; }

// Two instructions that meet in a register.
struct Meeting {
  const Subtarget& subtarget;
  const Step& earlier;
  const Step& later;
  // Of the later one.
  RegisterRange operand;
  unsigned elapsed;
  // Of the matrix instructions and the moves of AGPRs between the two.
  Kinds between;
};

enum class Origin : u8 {
  WaitStateTable,
  MatrixTable,
  // A hardware fault that LLVM works around and no manual mentions. LLVM's count stands for both.
  Llvm,
  // Others measured it on gfx950, against what the manual says.
  Measured,
  // A change to LLVM that is not merged asks for it, against what the manuals say. Its count stands for
  // LLVM's.
  Proposed,
};

struct Row {
  Rule rule;
  SubtargetPredicate subtargets;
  Origin origin;
  Operands earlier;
  Operands later;
  // Where there is `waits_for`, the most that it returns.
  Waits waits;
  Waits (*waits_for)(const Meeting&) = nullptr;
};

constexpr Rule named(std::string_view name, std::string_view llvm_name, std::string_view summary) {
  return {.name = name, .kind = FindingKind::Hazard, .summary = summary, .llvm_name = llvm_name};
}

constexpr std::string_view kOnlyInLlvm = "LLVM's GCNHazardRecognizer; no manual lists it";

std::span<const Row> general_rows();
std::span<const Row> matrix_rows();
std::vector<const Row*> all_rows();

std::string citation(Origin origin, const Subtarget& subtarget);

}  // namespace lanediff::hazard
