#include "scan/scalar_facts.h"

#include <utility>
#include "checks/hazard/path_rules.h"

namespace lanediff::scan {
namespace {

constexpr size_t kMostFacts = 32;
constexpr size_t kMostBlocksBack = 32;

bool is_scalar(const Operand& operand) { return operand.kind == Operand::Kind::Scalar; }
bool is_constant(const Operand& operand) { return operand.kind == Operand::Kind::Constant; }

// One whose operands are an SGPR and a constant or a second SGPR, of a dword each.
bool is_followed_compare(const Instruction& instruction) {
  const std::string& name = instruction.opcode->name;
  return (name.starts_with("s_cmp") || name.starts_with("s_bitcmp")) && !name.ends_with("64") &&
         (is_scalar(instruction.sources[0]) || is_scalar(instruction.sources[1]));
}

bool compares_integers(const Instruction& instruction) {
  const std::string& name = instruction.opcode->name;
  return name.ends_with("_u32") || name.ends_with("_i32");
}

const Operand& variable_of(const Instruction& compare) {
  return compare.sources[is_scalar(compare.sources[0]) ? 0 : 1];
}
const Operand& bound_of(const Instruction& compare) {
  return compare.sources[is_scalar(compare.sources[0]) ? 1 : 0];
}

// What it adds to its first source, if it does no more than that.
std::optional<u32> addend_of(const Instruction& instruction) {
  const std::string& name = instruction.opcode->name;
  if (!is_scalar(instruction.sources[0]) || instruction.result.dwords != 1) return {};
  if (name == "s_mov_b32") return 0;
  if (!is_constant(instruction.sources[1])) return {};
  const auto constant = static_cast<u32>(instruction.sources[1].constant);
  if (name == "s_add_u32" || name == "s_add_i32") return constant;
  return name == "s_sub_u32" || name == "s_sub_i32" ? std::optional(-constant) : std::nullopt;
}

bool changes_sources(const Instruction& writer, const Instruction& maker) {
  const auto is_written = [&](RegisterRange source) {
    return std::ranges::any_of(writer.writes, [&](RegisterRange range) { return range.overlaps(source); });
  };
  const bool reads_exec = is_valu(maker.format) || maker.opcode->has(Trait::ReadsExec);
  return std::ranges::any_of(maker.reads, is_written) || (reads_exec && writer.writes_exec());
}

bool sets(const Instruction& instruction, Reg condition) {
  return hazard::includes(instruction.writes, condition) ||
         (condition != kScc && hazard::includes(instruction.writes, condition + 1));
}

bool outcome_for(const Instruction& compare, u32 value, u32 bound) {
  thread_local Registers registers(kMaxLanes);
  if (is_scalar(bound_of(compare))) registers.scalars[bound_of(compare).reg] = bound;
  registers.scalars[variable_of(compare).reg] = value;
  compare.execute(registers, compare);
  return registers.scalars[kScc] != 0;
}

}  // namespace

ScalarFacts ScalarFacts::on_entering(const FlowGraph& graph, BlockId block) {
  std::vector<BlockId> chain{block};
  while (chain.size() < kMostBlocksBack && graph.blocks[chain.back()].predecessors == 1)
    chain.push_back(graph.blocks[chain.back()].last_predecessor);
  ScalarFacts facts;
  for (size_t i = chain.size() - 1; i > 0; --i) {
    for (const Instruction& instruction : graph.instructions_of(graph.blocks[chain[i]]))
      facts.pass(instruction);
    if (!facts.take_edge(graph, chain[i], chain[i - 1])) facts = {};
  }
  return facts;
}

void ScalarFacts::forget_tests(const Instruction& writer) {
  // A relative move may write any register, and a new mode may change a float compare.
  if (writer.opcode == nullptr || writer.opcode->has(Trait::RelativeResult) ||
      writer.op_class == OpClass::SetReg || writer.op_class == OpClass::DenormMode) {
    tests_.clear();
    return makers_.clear();
  }
  std::erase_if(tests_, [&](const Test& test) {
    return test.maker != nullptr ? changes_sources(writer, *test.maker) : sets(writer, test.condition);
  });
  std::erase_if(makers_, [&](const Instruction* maker) {
    return changes_sources(writer, *maker) || (sets(*maker, kScc) && sets(writer, kScc)) ||
           (sets(*maker, kVcc) && sets(writer, kVcc));
  });
  const bool is_pure =
      (is_salu(writer.format) || is_valu(writer.format)) && writer.op_class == OpClass::Plain && !writer.dpp;
  if (is_pure && (sets(writer, kScc) || sets(writer, kVcc)) && !changes_sources(writer, writer))
    makers_.push_back(&writer);
}

bool ScalarFacts::repeats_tests(const FlowGraph& graph, RegisterRange condition, bool is_zero) {
  std::vector<Test> news{{condition.first, nullptr, is_zero}};
  // In a wave of 64, an instruction may set only half of VCC.
  for (const Instruction* maker : makers_) {
    if (graph.indexes_vgprs && is_valu(maker->format)) continue;
    const auto covers = [&](RegisterRange range) {
      return range.first == condition.first &&
             range.count >= std::min<u16>(condition.count, maker->mask_dwords);
    };
    if (condition.first != kExec && std::ranges::any_of(maker->writes, covers))
      news.push_back({condition.first, maker, is_zero});
  }
  for (const Test& test : news) {
    const auto known = std::ranges::find_if(tests_, [&](const Test& old) {
      return old.condition == test.condition &&
             (old.maker == test.maker ||
              (old.maker != nullptr && test.maker != nullptr && old.maker->text == test.maker->text));
    });
    if (known != tests_.end() && known->is_zero != is_zero) return false;
    if (known == tests_.end() && tests_.size() < kMostFacts) tests_.push_back(test);
  }
  return true;
}

void ScalarFacts::pass(const Instruction& instruction) {
  forget_tests(instruction);
  if (std::ranges::all_of(instruction.writes, is_vector, &RegisterRange::first)) return;
  if (instruction.opcode->has(Trait::RelativeResult)) *this = {};
  const auto is_lost = [&](const Fact& fact) {
    const Operand& bound = bound_of(*fact.compare);
    return hazard::includes(instruction.writes, fact.reg) ||
           (is_scalar(bound) && hazard::includes(instruction.writes, bound.reg));
  };
  std::vector<Fact> moved;
  if (const std::optional<u32> addend = facts_.empty() ? std::nullopt : addend_of(instruction)) {
    for (const Fact& fact : facts_) {
      if (fact.reg == instruction.sources[0].reg && is_constant(bound_of(*fact.compare)))
        moved.push_back({fact.compare, instruction.result.reg, fact.offset - *addend, fact.outcome});
    }
  }
  std::erase_if(facts_, is_lost);
  if (facts_.size() < kMostFacts) facts_.insert(facts_.end(), moved.begin(), moved.end());
  if (scc_ && (is_lost(*scc_) || hazard::includes(instruction.writes, kScc))) scc_.reset();
  std::erase_if(flags_, [&](const Flag& flag) { return hazard::includes(instruction.writes, flag.reg); });
  const Operand& first = instruction.sources[0];
  const std::string& name = instruction.opcode->name;
  if ((name == "s_mov_b32" || name == "s_movk_i32") && is_constant(first) && flags_.size() < kMostFacts)
    flags_.push_back({instruction.result.reg, static_cast<u32>(first.constant)});
  if (hazard::includes(instruction.writes, kScc)) bits_in_scc_.reset();
  if ((name == "s_and_b32" || name.starts_with("s_bitcmp")) && is_scalar(first) &&
      is_constant(instruction.sources[1]))
    bits_in_scc_ = first.reg;
  if (is_followed_compare(instruction)) scc_ = {&instruction, variable_of(instruction).reg};
}

bool ScalarFacts::take_edge(const FlowGraph& graph, BlockId from, BlockId to) {
  const bool is_possible = take_branch(graph, from, to);
  for (Flag& flag : flags_) flag.has_met_others |= graph.blocks[to].predecessors > 1;
  return is_possible;
}

bool ScalarFacts::take_branch(const FlowGraph& graph, BlockId from, BlockId to) {
  const auto instructions = graph.instructions_of(graph.blocks[from]);
  if (instructions.empty() || control_of(instructions.back()) != Control::Branch) return true;
  const Instruction& branch = instructions.back();
  const RegisterRange condition = branch.opcode->condition;
  if (condition.count == 0 || branch.branch_target == branch.next_address()) return true;
  const bool is_taken = graph.code[graph.blocks[to].first].address == branch.branch_target;
  if (!repeats_tests(graph, condition, is_taken == branch.opcode->taken_on_zero)) return false;
  if (!condition.contains(kScc)) return true;
  if (bits_in_scc_ && is_copy_of_a_tested_sgpr(graph, *bits_in_scc_)) return false;
  if (!scc_) return true;
  Fact fact = *scc_;
  fact.outcome = is_taken != branch.opcode->taken_on_zero;
  if (const auto flag = std::ranges::find(flags_, fact.reg, &Flag::reg);
      flag != flags_.end() && flag->has_met_others && compares_integers(*fact.compare) &&
      is_constant(bound_of(*fact.compare)))
    return outcome_for(*fact.compare, flag->value, 0) == fact.outcome;
  if (std::ranges::find(facts_, fact) != facts_.end()) return true;
  if (facts_.size() >= kMostFacts) facts_.erase(facts_.begin());
  facts_.push_back(fact);
  return can_all_hold(fact);
}

// A loop that is unrolled twice leaves by one of two exits, and the low bit of its first count tells which.
bool ScalarFacts::is_copy_of_a_tested_sgpr(const FlowGraph& graph, Reg reg) const {
  for (Index index = 0; index < graph.code.size() && !facts_.empty(); ++index) {
    const Instruction& copy = graph.code[index];
    if (copy.format == Format::Sop1 && copy.result.reg == reg && addend_of(copy) == 0U &&
        std::ranges::count(facts_, copy.sources[0].reg, &Fact::reg) != 0)
      return true;
  }
  return false;
}

// The values that satisfy some compares of integers form ranges, which end beside a bound or where a value
// wraps. Any other test is held only against itself.
bool ScalarFacts::can_all_hold(const Fact& latest) const {
  if (!compares_integers(*latest.compare)) {
    return std::ranges::none_of(facts_, [&](const Fact& fact) {
      return fact.compare->text == latest.compare->text && fact.reg == latest.reg && fact.offset == 0 &&
             fact.outcome != latest.outcome;
    });
  }
  const Operand& own_bound = bound_of(*latest.compare);
  std::vector<Fact> related;
  for (const Fact& fact : facts_) {
    const Operand& bound = bound_of(*fact.compare);
    if (compares_integers(*fact.compare) && fact.reg == latest.reg && bound.kind == own_bound.kind &&
        (!is_scalar(bound) || bound.reg == own_bound.reg))
      related.push_back(fact);
  }
  if (related.size() == 1) return true;
  // Against another SGPR, a bound in the middle allows each order, signed and unsigned.
  constexpr u32 kSomeBound = 1 << 30;
  constexpr u32 kSignBit = 1U << 31;
  for (const u32 other : {kSomeBound, kSomeBound + kSignBit}) {
    const auto fits = [&](u32 value) {
      return std::ranges::all_of(related, [&](const Fact& fact) {
        return outcome_for(*fact.compare, value + fact.offset, other) == fact.outcome;
      });
    };
    for (const Fact& fact : related) {
      const Operand& bound = bound_of(*fact.compare);
      for (const u32 edge : {is_scalar(bound) ? other : static_cast<u32>(bound.constant), 0U, kSignBit}) {
        if (fits(edge - fact.offset - 1) || fits(edge - fact.offset) || fits(edge - fact.offset + 1))
          return true;
      }
    }
  }
  return false;
}

bool ScalarFacts::intersect(const ScalarFacts& other) {
  const auto keep_equal = [](auto& own, const auto& theirs) {
    return own && own != theirs ? size_t{std::exchange(own, {}).has_value()} : 0;
  };
  const auto keep_shared = [](auto& own, const auto& theirs) {
    return std::erase_if(own,
                         [&](const auto& one) { return std::ranges::find(theirs, one) == theirs.end(); });
  };
  return keep_equal(scc_, other.scc_) + keep_equal(bits_in_scc_, other.bits_in_scc_) +
             keep_shared(facts_, other.facts_) + keep_shared(flags_, other.flags_) +
             keep_shared(tests_, other.tests_) + keep_shared(makers_, other.makers_) !=
         0;
}

}  // namespace lanediff::scan
