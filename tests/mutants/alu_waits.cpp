// Works out what each s_waitcnt_depctr, nop and other fix of a hazard does on the path that a wave took.

#include <algorithm>
#include <ranges>

#include "checks/hazard/step.h"
#include "checks/wait_counters.h"
#include "emulator/run.h"
#include "tests/mutants/purposes.h"

namespace lanediff {
namespace {

using enum Purpose::Need;
using hazard::Step;
using Path = std::span<const Step>;

constexpr Purpose kNoFreshResult{Redundant, 1,
                                 "a depctr for VALU results, of which none is that fresh on the paths taken"};
constexpr Purpose kNoMask{Redundant, 2,
                          "a depctr for an SGPR that was not the last one that the VALU read as a mask"};
constexpr Purpose kNoReader{Redundant, 3, "a depctr for a mask that the ALU does not read before another"};
constexpr Purpose kNotAlone{Redundant, 4,
                            "a fix whose hazard does not arise on the paths taken, or has another"};
constexpr Purpose kMask{Needed, 1, "a depctr for a rewritten mask"};
constexpr Purpose kFreshResult{Needed, 2, "a depctr for a fresh VALU result"};
constexpr Purpose kRewrittenSgpr{Needed, 3, "a depctr for a rewritten SGPR of a pair that the VALU has read"};
constexpr Purpose kUnreadByVectors{Needed, 4, "a wait for vector memory or LDS to read an SGPR"};
constexpr Purpose kUnreadByScalars{Needed, 5, "a fix for scalar memory to read an SGPR"};
constexpr Purpose kUnreadExec{Needed, 6, "a depctr for another unit to read EXEC"};
constexpr Purpose kOtherMemory{Needed, 7, "a wait between LDS and vector memory, across a branch"};
constexpr Purpose kWaitStates{Unknown, 1, "a nop for wait states"};
constexpr Purpose kBreak{Unknown, 2, "a nop in a clause"};

bool meet(std::span<const RegisterRange> some, std::span<const RegisterRange> others) {
  return std::ranges::any_of(some, [&](RegisterRange range) {
    return std::ranges::any_of(others, [&](RegisterRange other) { return range.overlaps(other); });
  });
}

bool waits_for(const Step& step, u32 field) {
  const Control control = step.instruction->opcode->control;
  return control == Control::Jump ||
         (control == Control::DependencyWait && (step.instruction->immediate & field) == 0);
}

// Whether `use` reads a transcendental result, or one from before a change of EXEC, within reach of its
// hazard.
bool reads_fresh_result(Path before, const Step& use, u64 wait, bool has_slow_results) {
  unsigned distance = 0;
  unsigned transcendentals = 0;
  bool has_exec_changed = false;
  for (const Step& step : std::views::reverse(before)) {
    if (distance > 7 || step.is(hazard::kVmem | hazard::kLds) ||
        (step.instruction->address != wait && waits_for(step, 0xf000)))
      break;
    has_exec_changed |=
        step.instruction->mask_dwords == 2 && step.is(hazard::kSalu) && step.instruction->writes_exec();
    if (!step.is(hazard::kValu)) continue;
    const bool is_slow = has_slow_results && step.is(hazard::kTrans) && distance < 6 && transcendentals < 2;
    if ((is_slow || has_exec_changed) && meet(step.instruction->writes, use.instruction->reads)) return true;
    ++distance;
    transcendentals += step.is(hazard::kTrans);
  }
  return false;
}

Purpose purpose_for_vectors(Path path, size_t at, bool has_slow_results) {
  unsigned distance = 0;
  for (size_t next = at + 1; next < path.size() && distance < 8 && !waits_for(path[next], 0xf000); ++next) {
    if (!path[next].is(hazard::kValu)) continue;
    if (reads_fresh_result(path.first(next), path[next], path[at].instruction->address, has_slow_results))
      return kFreshResult;
    ++distance;
  }
  return kNoFreshResult;
}

bool is_sgpr(RegisterRange range) { return range.first < kExec; }

// The registers that the last of `path` writes, and that the last VALU instruction to read any SGPR had as
// its mask.
std::vector<RegisterRange> rewritten_mask(Path path) {
  const Instruction& write = *path.back().instruction;
  std::vector<RegisterRange> masks;
  if (path.back().is(hazard::kValu) && std::ranges::any_of(write.reads, is_sgpr)) return masks;
  for (const RegisterRange written : write.writes) {
    for (Reg reg = written.first; reg < written.end() && is_sgpr(written); ++reg) {
      const std::array one{RegisterRange{reg, 1}};
      for (const Step& step : std::views::reverse(path.first(path.size() - 1))) {
        const bool reads_sgpr =
            step.is(hazard::kValu) && std::ranges::any_of(step.instruction->reads, is_sgpr);
        if (reads_sgpr && step.instruction->flag_source.registers().contains(reg)) masks.push_back(one[0]);
        if (reads_sgpr || meet(step.instruction->writes, one) ||
            step.instruction->opcode->control == Control::Jump)
          break;
      }
    }
  }
  return masks;
}

u32 field_for(const Step& write, RegisterRange reg) {
  return write.is(hazard::kSalu) ? 0x1 : reg.overlaps({kVcc, 2}) ? 0x2 : 0xe00;
}

// One wait may serve several writes before it.
Purpose purpose_for_masks(Path path, size_t at) {
  constexpr size_t kReach = 64;
  Purpose purpose = kNoMask;
  for (size_t write = at - std::min(at, kReach); write < at; ++write) {
    for (const RegisterRange reg : rewritten_mask(path.first(write + 1))) {
      const u32 field = field_for(path[write], reg);
      for (size_t next = write + 1; next < path.size() && (next == at || !waits_for(path[next], field));
           ++next) {
        const Instruction& instruction = *path[next].instruction;
        if (next == at) purpose = kNoReader;
        if (next > at && !is_memory(instruction.format) && meet(instruction.reads, {&reg, 1})) return kMask;
        if (meet(instruction.writes, {&reg, 1})) break;
      }
    }
  }
  return purpose;
}

// What an instruction is to the hazard that a later one may have.
enum class Role : u8 { Bystander, Cause, Fix, End };

// A fix is needed if no other stands between the cause and the end of `before`.
void serve_only_fix(Purposes& purposes, Path before, const Purpose& purpose, auto role_of) {
  const Instruction* only = nullptr;
  for (const Step& step : std::views::reverse(before)) {
    const Role role = step.instruction->opcode->control == Control::Jump ? Role::End : role_of(step);
    if (role == Role::Bystander) continue;
    if (role == Role::Cause && only != nullptr) serve(purposes, *only, purpose);
    if (role != Role::Fix || (only != nullptr && only->address != step.instruction->address)) return;
    only = step.instruction;
  }
}

bool touches(std::span<const RegisterRange> ranges, Reg reg) {
  return meet(ranges, std::array{RegisterRange{reg, 1}});
}

void for_each_sgpr(std::span<const RegisterRange> ranges, auto visit) {
  for (const RegisterRange range : ranges) {
    for (Reg reg = range.first; reg < range.end() && reg < kM0; ++reg) visit(reg);
  }
}

// RDNA 4. Scalar and buffer accesses wait for all writes, and the SALU for the VALU's.
void explain_sgpr_reads(Purposes& purposes, Path path) {
  std::array<bool, kM0 / 2> is_read_by_valu{};
  std::array<const Step*, kM0> last_write{};
  const auto serve_read = [&](const Step& read, Reg reg) {
    const Step* write = last_write[reg];
    if (write == nullptr || (write->is(hazard::kValu) && !read.is(hazard::kValu))) return;
    const u32 field = field_for(*write, {reg, 1});
    serve_only_fix(purposes, Path(write, &read), kRewrittenSgpr, [&](const Step& step) {
      if (&step == write) return Role::Cause;
      const Format format = step.instruction->format;
      bool waits = format == Format::Smem || format >= Format::Mubuf;
      for_each_sgpr(step.instruction->reads, [&](Reg other) {
        waits |= step.is(hazard::kSalu) && write->is(hazard::kValu) && field_for(*write, {other, 1}) == field;
      });
      return waits ? Role::End : waits_for(step, field) ? Role::Fix : Role::Bystander;
    });
  };
  for (const Step& step : path) {
    const bool is_alu = step.is(hazard::kSalu | hazard::kValu);
    for_each_sgpr(step.instruction->reads, [&](Reg reg) {
      if (is_alu) serve_read(step, reg);
      is_read_by_valu[reg / 2] |= step.is(hazard::kValu);
    });
    for_each_sgpr(step.instruction->writes,
                  [&](Reg reg) { last_write[reg] = is_alu && is_read_by_valu[reg / 2] ? &step : nullptr; });
  }
}

bool is_move_to_null(const Step& step) {
  const Instruction& move = *step.instruction;
  return move.format == Format::Sop1 && move.result.reg == kDiscarded && move.writes.empty();
}

// The four hazards of RDNA 1, each looked for from its later instruction.
class Overwrites {
 public:
  Overwrites(const Dispatch& dispatch, Purposes& purposes) : counters_(dispatch), purposes_(purposes) {}

  void explain(Path before, const Step& step) const {
    const Instruction& later = *step.instruction;
    if (!step.is(hazard::kValu | kAccesses) && !later.writes.empty()) {
      for (const Counter counter : {kVmCount, kLgkmCount, kVsCount})
        after_vector_access(before, later, counter);
    }
    if (step.is(hazard::kValu) && std::ranges::any_of(later.writes, is_sgpr))
      after_scalar_access(before, later);
    if (step.is(hazard::kValu) && later.writes_exec()) after_exec_read(before);
    if (step.is(kAccesses) && later.format != Format::Flat) after_other_memory(before, step);
  }

 private:
  static constexpr hazard::Kinds kAccesses = hazard::kVmem | hazard::kLds;

  bool empties(const Step& step, Counter counter) const {
    return step.instruction->opcode->control == Control::Wait &&
           counters_.counts_of(*step.instruction)[counter] == 0;
  }

  void after_vector_access(Path before, const Instruction& write, Counter counter) const {
    bool has_waited = false;
    serve_only_fix(purposes_, before, kUnreadByVectors, [&](const Step& step) {
      if (step.is(hazard::kValu)) return Role::End;
      has_waited |= step.instruction->opcode->control == Control::Wait || waits_for(step, 0x1c);
      if (waits_for(step, 0x1c) || empties(step, counter)) return Role::Fix;
      const Instruction& access = *step.instruction;
      const bool is_counted = counter == kLgkmCount
                                  ? step.is(hazard::kLds) || access.format == Format::Flat
                                  : step.is(hazard::kVmem) && (counter == kVsCount) == !access.result;
      if (!step.is(kAccesses) || !(write.writes_exec() || meet(access.reads, write.writes)))
        return Role::Bystander;
      // With no wait at all after an access, the write has its note already.
      return is_counted ? Role::Cause : has_waited ? Role::Bystander : Role::End;
    });
  }

  void after_scalar_access(Path before, const Instruction& write) const {
    serve_only_fix(purposes_, before, kUnreadByScalars, [&](const Step& step) {
      if (is_move_to_null(step) || empties(step, kLgkmCount)) return Role::Fix;
      if (step.is(hazard::kSalu) && !step.instruction->writes.empty()) return Role::End;
      return step.instruction->format == Format::Smem && meet(step.instruction->reads, write.writes)
                 ? Role::Cause
                 : Role::Bystander;
    });
  }

  void after_exec_read(Path before) const {
    serve_only_fix(purposes_, before, kUnreadExec, [&](const Step& step) {
      const Instruction& earlier = *step.instruction;
      if (step.is(hazard::kValu)) return earlier.opcode->writes_flag ? Role::End : Role::Bystander;
      if (step.is(kAccesses) || earlier.opcode->has(Trait::ReadsExec) || touches(earlier.reads, kExec))
        return Role::Cause;
      return waits_for(step, 0x1) ? Role::Fix : Role::Bystander;
    });
  }

  void after_other_memory(Path before, const Step& access) const {
    bool has_branched = false;
    serve_only_fix(purposes_, before, kOtherMemory, [&](const Step& step) {
      has_branched |= step.instruction->opcode->control == Control::Branch;
      if (step.is(kAccesses) && step.instruction->format != Format::Flat)
        return has_branched && step.is(hazard::kLds) != access.is(hazard::kLds) ? Role::Cause : Role::End;
      return empties(step, kVsCount) ? Role::Fix : Role::Bystander;
    });
  }

  const WaitCounters counters_;
  Purposes& purposes_;
};

class PathRecorder final : public Observer {
 public:
  PathRecorder(const Dispatch& dispatch, Purposes& purposes)
      : subtarget_(dispatch.subtarget()),
        overwrites_(dispatch, purposes),
        purposes_(purposes),
        paths_(dispatch.waves_per_workgroup) {}

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    std::vector<Step>& path = paths_[wave.index];
    for (const Instruction& instruction : block.instructions) path.emplace_back(instruction);
    if (block.last().opcode->control != Control::End) return;
    for (size_t at = 0; at < path.size(); ++at) explain(path, at);
    if (subtarget_.has(Feature::VALUReadSGPRHazard)) explain_sgpr_reads(purposes_, path);
    path.clear();
  }

 private:
  void explain(Path path, size_t at) {
    const Instruction& instruction = *path[at].instruction;
    if (subtarget_.has(Feature::VMEMtoScalarWriteHazard)) overwrites_.explain(path.first(at), path[at]);
    const bool is_depctr = instruction.opcode->control == Control::DependencyWait;
    if (is_move_to_null(path[at]) || (is_depctr && !subtarget_.has(Feature::VALUMaskWriteHazard))) {
      serve(purposes_, instruction, kNotAlone);
    } else if (is_depctr) {
      if (waits_for(path[at], 0xf000))
        serve(purposes_, instruction,
              purpose_for_vectors(path, at, subtarget_.has(Feature::VALUTransUseHazard)));
      if (!waits_for(path[at], 0xf000) || waits_for(path[at], 0x1) || waits_for(path[at], 0x2) ||
          waits_for(path[at], 0xe00))
        serve(purposes_, instruction, purpose_for_masks(path, at));
    } else if (instruction.opcode->control == Control::Nop || path[at].is(hazard::kVectorNop)) {
      const bool is_in_clause = at != 0 && is_memory(path[at - 1].instruction->format) &&
                                is_memory(path[at + 1].instruction->format);
      serve(purposes_, instruction, is_in_clause ? kBreak : kWaitStates);
    }
  }

  const Subtarget& subtarget_;
  const Overwrites overwrites_;
  Purposes& purposes_;
  std::vector<std::vector<Step>> paths_;
};

}  // namespace

Purposes purposes_of_alu_waits(const Dispatch& dispatch) {
  Purposes purposes;
  run_on_emulator(dispatch, {.make_observers = one_observer<PathRecorder>(dispatch, purposes)});
  return purposes;
}

}  // namespace lanediff
