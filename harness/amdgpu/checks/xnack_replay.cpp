// With XNACK on, a page fault makes a wave run a clause of memory instructions again. This finds the clauses
// that would then use a source which they have overwritten, and the judge really restarts them.

#include <algorithm>
#include <utility>

#include "checks/block_table.h"
#include "checks/checkers.h"
#include "checks/citation.h"
#include "emulator/restart.h"

namespace lanediff {
namespace {

constexpr Rule kScalarClause{"scalar-clause-overlap", FindingKind::XnackReplay,
                             "a clause of scalar loads overwrites one of its sources"};
constexpr Rule kVectorClause{"vector-clause-overlap", FindingKind::XnackReplay,
                             "a clause of vector loads overwrites one of its sources"};
constexpr Rule kSplitLoad{"split-scalar-load", FindingKind::XnackReplay,
                          "a scalar load that may span two pages overwrites its address"};
constexpr Rule kMixedClause{"store-clause-overlap", FindingKind::XnackReplay,
                            "a note: a clause overwrites a source, but only beside a store or an atomic"};

using Kind = MemoryOperation::Kind;
using Members = std::span<const Instruction* const>;

struct Overlap {
  const Instruction* reader;
  const Instruction* writer;
  Reg reg;
};

// A result that a later member reads is a missing wait, not an overlap.
std::optional<Overlap> find_overlap(Members members) {
  for (size_t writer = 0; writer < members.size(); ++writer) {
    const RegisterRange result = members[writer]->result.registers();
    for (const Instruction* reader : members.first(writer + 1)) {
      for (const Operand& source : reader->sources) {
        const bool is_own_atomic_data = reader == members[writer] &&
                                        reader->opcode->memory.kind == Kind::Atomic &&
                                        &source != &reader->sources[kAddress];
        if (!is_own_atomic_data && source.registers().overlaps(result))
          return Overlap{reader, members[writer], std::max(source.reg, result.first)};
      }
    }
  }
  return std::nullopt;
}

// From the first load to the next atomic, which cannot be run twice.
Members replayable_part(Members members) {
  const auto kind = [](const Instruction* member) { return member->opcode->memory.kind; };
  const auto first = std::ranges::find(members, Kind::Load, kind);
  return {first, std::ranges::find(first, members.end(), Kind::Atomic, kind)};
}

// The runtime pins the kernel arguments, the dispatch packet and the queue.
bool can_fault(const Access& access) {
  const u64 address = access.addresses[std::countr_zero(access.lanes)];
  return address < kKernargBase || address >= kRuntimeServicesBase;
}

struct Clause {
  std::vector<const Instruction*> members;
  const DecodedBlock* last_block = nullptr;
  bool can_fault = false;
  // Its last member is a scalar load that may span two pages.
  bool can_split = false;
};

// The clause that ends in a block and has been dealt with, by its length.
struct Settled {
  explicit Settled(const DecodedBlock&) {}
  size_t length = 0;
};

class XnackReplayChecker final : public Observer {
 public:
  XnackReplayChecker(const Dispatch& dispatch, Alarms& alarms)
      : subtarget_(dispatch.subtarget()), alarms_(alarms), clauses_(dispatch.waves_per_workgroup) {}

  bool watches_space(Access::Space space) const override { return space == Access::Space::Global; }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    Clause& clause = clauses_[wave.index];
    const Instruction& last = block.last();
    const bool is_member = last.format == Format::Smem || is_vmem(last.format);
    if (!clause.members.empty()) {
      const bool goes_on = is_member && block.instructions.size() == 1 &&
                           is_vmem(last.format) == is_vmem(clause.members[0]->format);
      if (!goes_on) close(wave, clause);
    }
    set_idle(wave, !is_member);
    if (!is_member) return;
    clause.members.push_back(&last);
    clause.last_block = &block;
  }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (!can_fault(access)) return;
    Clause& clause = clauses_[wave.index];
    clause.can_fault = true;
    clause.can_split = instruction.format == Format::Smem && access.kind == Kind::Load &&
                       dwords_before_page_break(access.addresses[0], instruction.opcode->memory.bytes) != 0;
  }

 private:
  void close(const Wave& wave, Clause& clause) {
    const size_t length = clause.members.size();
    if (clause.can_fault && (length > 1 || clause.can_split) &&
        std::exchange(settled_[*clause.last_block].length, length) != length) {
      judge(wave, clause.members);
    }
    clause.members.clear();
    clause.can_fault = clause.can_split = false;
  }

  void judge(const Wave& wave, Members members) {
    const Members replayed = replayable_part(members);
    const bool is_lone = members.size() == 1;
    const std::optional<Overlap> harmful =
        is_lone || replayed.size() > 1 ? find_overlap(replayed) : std::nullopt;
    const std::optional<Overlap> overlap = harmful ? harmful : find_overlap(members);
    if (!overlap) return;
    const std::string reg = register_name(overlap->reg);
    const bool is_own = overlap->reader == overlap->writer;
    // On RDNA 1 both the manual and LLVM keep the rule for scalar clauses alone.
    const bool counts = harmful && !(is_vmem(members[0]->format) && subtarget_.has(Feature::GFX10Insts));
    Alarm alarm{.rule = !harmful                      ? &kMixedClause
                        : is_lone                     ? &kSplitLoad
                        : is_vmem(members[0]->format) ? &kVectorClause
                                                      : &kScalarClause,
                .weight = counts ? Alarm::Weight::Suspicion : Alarm::Weight::Note,
                .site = wave.site(*overlap->writer),
                .earlier = is_own ? nullptr : overlap->reader,
                .reg = overlap->reg,
                .citation = cite(subtarget_, {.vega = "7.2.1", .cdna = "8.2.1", .rdna2 = "7.2.1"})};
    if (is_lone) {
      alarm.message = fmt::format(
          "a load that may span two pages overwrites its own address in {}, which a restart then uses", reg);
      alarm.mend = "give the load a destination apart from its address";
    } else {
      alarm.message = fmt::format(
          "a clause of {} memory instructions overwrites its source {}, which a restart then uses",
          members.size(), reg);
      alarm.mend = is_own ? "give the load a destination apart from its address, or break the clause around "
                            "it with `s_nop 0`"
                          : "put `s_nop 0` before the second instruction, or give it another destination";
    }
    if (counts)
      alarm.restart = Restart{replayed.front()->address, replayed.back()->address,
                              static_cast<unsigned>(replayed.size())};
    alarms_.raise(std::move(alarm));
  }

  const Subtarget& subtarget_;
  Alarms& alarms_;
  std::vector<Clause> clauses_;
  BlockTable<Settled> settled_;
};

}  // namespace

Checker xnack_replay_checker() {
  return {{&kScalarClause, &kVectorClause, &kSplitLoad, &kMixedClause},
          [](const Dispatch& dispatch, Alarms& alarms) -> std::unique_ptr<Observer> {
            const bool has_xnack = dispatch.subtarget().has(Feature::SupportsXNACK);
            if (!has_xnack || dispatch.program.code().target().xnack == false) return nullptr;
            return std::make_unique<XnackReplayChecker>(dispatch, alarms);
          }};
}

}  // namespace lanediff
