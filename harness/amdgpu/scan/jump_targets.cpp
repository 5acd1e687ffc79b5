// Follows a jump's register back along all paths to the instructions that set it. The low dword is enough,
// since an image is smaller than 4 GiB.

#include "scan/jump_targets.h"

#include <set>
#include <utility>

#include "checks/hazard/path_rules.h"

namespace lanediff::scan {
namespace {

using Values = std::optional<std::set<u32>>;

// An SGPR, or the lane of a VGPR that one was spilled to.
struct Place {
  Reg reg;
  u32 lane = 0;

  auto operator<=>(const Place&) const = default;
};

constexpr unsigned kMostDepth = 12;
constexpr size_t kMostValues = 256;
// For each instruction of the function, so that many jumps cannot make the search quadratic.
constexpr size_t kStepsPerInstruction = 256;

class Resolver {
 public:
  Resolver(const KernelContext& context, const DecodedCode& code, const DecodedCode::Function& function)
      : context_(context),
        code_(code),
        function_(function),
        steps_left_(kStepsPerInstruction * (function.end - function.first)) {}

  JumpTargets run() && {
    std::vector<Index> jumps;
    std::vector<Index> choices;
    bool follows_pc = false;
    for (Index index = function_.first; index < function_.end; ++index) {
      const Instruction& instruction = code_[index];
      const Control control = control_of(instruction);
      if (control == Control::Jump) jumps.push_back(index);
      if (control == Control::Branch) add_edge(index, instruction.branch_target);
      if (control == Control::Branch && follows_pc && instruction.opcode->condition.contains(kScc))
        choices.push_back(index);
      follows_pc = instruction.op_class == OpClass::GetPc ||
                   (follows_pc && control != Control::Branch && control != Control::Jump);
    }
    for (const Index branch : choices) {
      if (const Values scc = values_before(branch, {kScc}, 0); scc && scc->size() == 1)
        found_.decided_branches[branch] = (*scc->begin() == 0) == code_[branch].opcode->taken_on_zero;
    }
    // A long branch may bring a new value to another jump.
    for (size_t edges = SIZE_MAX; std::exchange(edges, edges_.size()) != edges_.size();) {
      for (const Index jump : jumps) resolve(jump);
    }
    for (const auto& [label, from] : edges_) found_.labels.push_back(label);
    return std::move(found_);
  }

 private:
  void add_edge(Index from, u64 address) {
    if (const std::optional<Index> to = code_.find(function_, address)) edges_.emplace(*to, from);
  }

  u64 address_of(u32 low) const {
    return context_.program.base() + (low - static_cast<u32>(context_.program.base()));
  }

  void resolve(Index jump) {
    found_.of_jumps.erase(jump);
    const Operand& source = code_[jump].sources[0];
    const Values values =
        source.kind == Operand::Kind::Scalar ? values_before(jump, {source.reg}, 0) : Values();
    if (!values || is_ruled_out(jump)) return;
    for (const u32 low : *values) add_edge(jump, found_.of_jumps[jump].emplace_back(address_of(low)));
  }

  // It is the half of a long branch that is not used, and would lead astray.
  bool is_ruled_out(Index jump) const {
    const auto after = found_.decided_branches.lower_bound(jump);
    if (after == found_.decided_branches.begin()) return false;
    const auto& [branch, is_taken] = *std::prev(after);
    const std::optional<Index> label = code_.find(function_, code_[branch].branch_target);
    const Index start = is_taken ? branch + 1 : label.value_or(function_.end);
    Index end = start;
    while (end < jump && control_of(code_[end]) == Control::None) ++end;
    return end == jump;
  }

  // Nothing unless it is known on every path.
  Values values_before(Index start, Place wanted, unsigned depth) {
    if (depth == kMostDepth) return {};
    std::set<u32> values;
    std::set<std::pair<Index, Place>> visited;
    // The instruction whose effect is wanted.
    std::vector<std::pair<Index, Place>> work;
    const auto look_before = [&](Index index, Place place) {
      const bool is_next = index != function_.first && falls_through(code_[index - 1]);
      if (is_next) work.emplace_back(index - 1, place);
      bool is_label = false;
      for (auto edge = edges_.lower_bound({index, 0}); edge != edges_.end() && edge->first == index; ++edge) {
        is_label = true;
        if (visited.emplace(edge->second, place).second) work.emplace_back(edge->second, place);
      }
      return index != function_.first && (is_next || is_label);
    };
    if (!look_before(start, wanted)) return {};
    while (!work.empty()) {
      auto [index, place] = work.back();
      work.pop_back();
      if (steps_left_ == 0) return {};
      --steps_left_;
      const Instruction& instruction = code_[index];
      if (sets(instruction, place)) {
        if (const std::optional<Place> source = source_of_copy(instruction, place)) {
          place = *source;
        } else {
          Values own = values_made_by(index, place, depth + 1);
          if (!own) return {};
          values.merge(*own);
          if (values.size() > kMostValues) return {};
          continue;
        }
      }
      // Only padding lies before a label that nothing falls into.
      if (!look_before(index, place) && control_of(instruction) != Control::Nop) return {};
      if (index == function_.first) return {};
    }
    return values.empty() ? Values() : values;
  }

  static std::optional<u32> lane_of(const Instruction& instruction) {
    const Operand& lane = instruction.sources[1];
    return lane.kind == Operand::Kind::Constant ? std::optional<u32>(lane.constant) : std::nullopt;
  }

  static bool sets(const Instruction& instruction, Place place) {
    if (instruction.opcode == nullptr) return instruction.op_class != OpClass::Message;
    return hazard::includes(instruction.writes, place.reg) &&
           (instruction.op_class != OpClass::WriteLane ||
            lane_of(instruction).value_or(place.lane) == place.lane);
  }

  static std::optional<Place> source_of_copy(const Instruction& instruction, Place place) {
    if (instruction.opcode == nullptr) return {};
    const Operand& source = instruction.sources[0];
    if (instruction.op_class == OpClass::ReadLane && lane_of(instruction))
      return Place{source.reg, *lane_of(instruction)};
    if (source.kind != Operand::Kind::Scalar) return {};
    if (instruction.op_class == OpClass::WriteLane && lane_of(instruction)) return Place{source.reg};
    if (instruction.opcode->name.starts_with("s_mov_b"))
      return Place{static_cast<Reg>(source.reg + place.reg - instruction.result.reg)};
    return {};
  }

  Values values_made_by(Index index, Place place, unsigned depth) {
    const Instruction& instruction = code_[index];
    if (instruction.opcode == nullptr) return {};
    if (instruction.format == Format::Smem) return values_loaded_by(index, place, depth);
    const bool is_plain = is_salu(instruction.format) && instruction.execute != nullptr &&
                          (instruction.op_class == OpClass::Plain || instruction.op_class == OpClass::GetPc ||
                           instruction.op_class == OpClass::ScalarAdd) &&
                          !instruction.opcode->has(Trait::ReadsExec);
    if (!is_plain || (place.reg != kScc && place.reg != instruction.result.reg)) return {};

    // Each choice of sources. SCC is taken to be either.
    std::vector<std::vector<std::pair<Reg, u32>>> choices{{}};
    for (const RegisterRange source : instruction.reads) {
      const Values values =
          source.first == kScc ? Values({0, 1}) : values_before(index, {source.first}, depth);
      if (!values || choices.size() * values->size() > kMostValues) return {};
      for (const auto& choice : std::exchange(choices, {})) {
        for (const u32 value : *values) choices.emplace_back(choice).emplace_back(source.first, value);
      }
    }
    if (!registers_) registers_.emplace(context_.wave_size);
    std::set<u32> results;
    for (const auto& choice : choices) {
      for (const auto& [reg, value] : choice) registers_->scalars[reg] = value;
      instruction.execute(*registers_, instruction);
      results.insert(registers_->scalars[place.reg]);
    }
    return results;
  }

  // From the global offset table, or a constant one. A variable may hold another function by then.
  Values values_loaded_by(Index index, Place place, unsigned depth) {
    const Instruction& access = code_[index];
    const MemoryOperation& operation = access.opcode->memory;
    if (operation.kind != MemoryOperation::Kind::Load || operation.through_resource ||
        access.sources[kScalarOffset].kind == Operand::Kind::Scalar)
      return {};
    const Values bases = values_before(index, {access.sources[kScalarBase].reg}, depth);
    if (!bases) return {};
    const Program& program = context_.program;
    std::set<u32> values;
    for (const u32 base : *bases) {
      const u64 offset =
          address_of(base + access.addressing.offset + 4 * (place.reg - access.result.reg)) - program.base();
      const auto holds = [&](const Symbol& variable) { return offset - variable.address < variable.size; };
      const auto is_writable = [&](const Segment& segment) {
        return segment.writable && offset - segment.address < segment.size;
      };
      if (offset + 4 > program.image().size() ||
          (std::ranges::any_of(program.code().segments(), is_writable) &&
           std::ranges::any_of(program.code().variables(), holds)))
        return {};
      values.insert(load<u32>(&program.image()[offset]));
    }
    return values;
  }

  const KernelContext& context_;
  const DecodedCode& code_;
  const DecodedCode::Function function_;
  size_t steps_left_;
  // To where, and from where.
  std::set<std::pair<Index, Index>> edges_;
  std::optional<Registers> registers_;
  JumpTargets found_;
};

}  // namespace

bool falls_through(const Instruction& instruction) {
  constexpr u32 kDebugTrap = 3;
  switch (control_of(instruction)) {
    case Control::End: return false;
    case Control::Trap: return instruction.format == Format::Sopp && instruction.immediate == kDebugTrap;
    case Control::Branch: return instruction.opcode->condition.count != 0 || instruction.result.dwords != 0;
    case Control::Jump: return instruction.result.dwords != 0;
    default: return true;
  }
}

JumpTargets find_jump_targets(const KernelContext& context, const DecodedCode& code,
                              const DecodedCode::Function& function) {
  return Resolver(context, code, function).run();
}

}  // namespace lanediff::scan
