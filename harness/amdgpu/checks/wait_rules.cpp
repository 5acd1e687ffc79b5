#include "checks/wait_rules.h"

#include "checks/citation.h"

namespace lanediff::waits {
namespace {

// One rule for each kind of load, so that an old fault with one kind cannot hide a new one with another.
using RulesByLoad = std::array<Rule, 4>;
constexpr RulesByLoad kReads{{
    {"read-before-smem", FindingKind::MissingWait, "a register is read before a scalar load has filled it"},
    {"read-before-lds", FindingKind::MissingWait, "a register is read before an LDS load has filled it"},
    {"read-before-flat", FindingKind::MissingWait, "a register is read before a flat load has filled it"},
    {"read-before-vmem", FindingKind::MissingWait, "a register is read before a vector load has filled it"},
}};
constexpr RulesByLoad kWrites{{
    {"write-before-smem", FindingKind::MissingWait,
     "a register is written with a scalar load to it in flight"},
    {"write-before-lds", FindingKind::MissingWait, "a register is written with an LDS load to it in flight"},
    {"write-before-flat", FindingKind::MissingWait, "a register is written with a flat load to it in flight"},
    {"write-before-vmem", FindingKind::MissingWait,
     "a register is written with a vector load to it in flight"},
}};

constexpr Sections kOnWaits{"4.4", "4.4", "4.4", "5.6", "5.7"};
constexpr Sections kOnFlat{"9.2.2", "10.2.2", "9.2.2", "11.1.1", "5.7.1.3"};

const Rule& rule_for(const RulesByLoad& rules, const Instruction& load) {
  return rules[load.format == Format::Smem   ? 0
               : load.format == Format::Ds   ? 1
               : load.format == Format::Flat ? 2
                                             : 3];
}

// A 16-bit load leaves the other half of its register as it was, so a store may take that meanwhile.
bool stores_other_half(const Instruction& store, const Instruction& load) {
  using Half = MemoryOperation::Half;
  const MemoryOperation& operation = store.opcode->memory;
  if (operation.kind != MemoryOperation::Kind::Store || operation.bytes > 2 || !load.keeps_part_of_result())
    return false;
  return (operation.half == Half::High) != (load.opcode->memory.half == Half::High) &&
         !store.sources[kAddress].registers().overlaps(load.result.registers());
}

}  // namespace

std::vector<const Rule*> all_rules() {
  std::vector<const Rule*> rules{&kLdsCopy, &kBarrier};
  for (const RulesByLoad* family : {&kReads, &kWrites}) {
    for (const Rule& rule : *family) rules.push_back(&rule);
  }
  return rules;
}

const Rule* rule_broken(const WaitCounters& counters, const Instruction& load, const PendingAccess& pending,
                        const Instruction& later, const PendingAccess& issued) {
  const auto overlaps = [result = load.result.registers()](RegisterRange range) {
    return range.overlaps(result);
  };
  if (stores_other_half(later, load)) return nullptr;
  const bool is_access = is_memory(later.format);
  // A 16-bit load keeps the other half without reading it.
  if (is_access ? std::ranges::any_of(later.sources, overlaps, &Operand::registers)
                : std::ranges::any_of(later.reads, overlaps))
    return &rule_for(kReads, load);
  if (std::ranges::none_of(later.writes, overlaps) || (is_access && counters.returns_before(pending, issued)))
    return nullptr;
  return &rule_for(kWrites, load);
}

Alarm explain(const Rule& rule, const Instruction& load, const Site& site, const std::string& wait,
              const Subtarget& subtarget) {
  const RegisterRange result = load.result.registers();
  const bool reads = &rule == &rule_for(kReads, load);
  const auto used = std::ranges::find_if(reads ? site.instruction->reads : site.instruction->writes,
                                         [&](RegisterRange range) { return range.overlaps(result); });
  const Reg reg = std::max(used->first, result.first);
  return {.rule = &rule,
          .site = site,
          .earlier = &load,
          .reg = reg,
          .message = register_name(reg) + (reads ? " is read before its load has returned"
                                                 : " is written while a load into it is in flight"),
          .citation = citation(load, subtarget),
          .mend = fmt::format("put `{}` before the second instruction", wait)};
}

std::string citation(const Instruction& access, const Subtarget& subtarget) {
  return cite(subtarget, access.format == Format::Flat ? kOnFlat : kOnWaits);
}

}  // namespace lanediff::waits
