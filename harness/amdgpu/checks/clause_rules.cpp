#include "checks/clause_rules.h"

#include <algorithm>

#include "checks/citation.h"

namespace lanediff::clauses {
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

}  // namespace

std::vector<const Rule*> all_rules() { return {&kScalarClause, &kVectorClause, &kSplitLoad, &kMixedClause}; }

bool can_be_replayed(const Program& program) {
  return program.subtarget().has(Feature::SupportsXNACK) && program.code().target().xnack != false;
}

std::optional<Alarm> judge(Members members, const Subtarget& subtarget) {
  const Members replayed = replayable_part(members);
  const bool is_lone = members.size() == 1;
  const std::optional<Overlap> harmful =
      is_lone || replayed.size() > 1 ? find_overlap(replayed) : std::nullopt;
  const std::optional<Overlap> overlap = harmful ? harmful : find_overlap(members);
  if (!overlap) return std::nullopt;
  const std::string reg = register_name(overlap->reg);
  const bool is_own = overlap->reader == overlap->writer;
  // On RDNA 1 both the manual and LLVM keep the rule for scalar clauses alone.
  const bool counts = harmful && !(is_vmem(members[0]->format) && subtarget.has(Feature::GFX10Insts));
  Alarm alarm{.rule = !harmful                      ? &kMixedClause
                      : is_lone                     ? &kSplitLoad
                      : is_vmem(members[0]->format) ? &kVectorClause
                                                    : &kScalarClause,
              .weight = counts ? Alarm::Weight::Suspicion : Alarm::Weight::Note,
              .site = {.instruction = overlap->writer},
              .earlier = is_own ? nullptr : overlap->reader,
              .reg = overlap->reg,
              .citation = cite(subtarget, {.vega = "7.2.1", .cdna = "8.2.1", .rdna2 = "7.2.1"})};
  if (is_lone) {
    alarm.message = fmt::format(
        "a load that may span two pages overwrites its own address in {}, which a restart then uses", reg);
    alarm.mend = "give the load a destination apart from its address";
  } else {
    alarm.message =
        fmt::format("a clause of {} memory instructions overwrites its source {}, which a restart then uses",
                    members.size(), reg);
    alarm.mend = is_own ? "give the load a destination apart from its address, or break the clause around "
                          "it with `s_nop 0`"
                        : "put `s_nop 0` before the second instruction, or give it another destination";
  }
  if (counts)
    alarm.restart =
        Restart{replayed.front()->address, replayed.back()->address, static_cast<unsigned>(replayed.size())};
  return alarm;
}

}  // namespace lanediff::clauses
