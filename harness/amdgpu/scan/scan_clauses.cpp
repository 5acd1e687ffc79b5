// A clause has no branch in it, so each is a run of neighbours in the code.

#include <bitset>
#include <utility>
#include "checks/clause_rules.h"
#include "checks/hazard/path_rules.h"
#include "scan/sightings.h"

namespace lanediff::scan {
namespace {

// The scalar loads that cannot fault, since the runtime pins what the first SGPRs point to.
std::vector<bool> find_pinned_loads(const KernelContext& context, const FlowGraph& graph) {
  const KernelDescriptor::UserSgprs& user = context.kernel.descriptor.user_sgprs;
  const unsigned pointers = 2 * (user.dispatch_ptr + user.queue_ptr + user.kernarg_segment_ptr);
  // The SGPRs that hold such a pointer on all paths.
  using Sgprs = std::bitset<kVcc>;
  std::vector<std::optional<Sgprs>> arrivals(graph.blocks.size());
  arrivals[0] = low_bits(pointers) << (user.private_segment_buffer ? 4 : 0);
  std::vector<bool> is_pinned(graph.code.size(), true);
  Worklist work(graph);
  work.add(0);
  while (const std::optional<BlockId> id = work.take()) {
    Sgprs held = *arrivals[*id];
    const auto holds = [&](const Operand& operand) {
      return operand.kind == Operand::Kind::Scalar && operand.reg < kVcc && held[operand.reg];
    };
    for (const Instruction& instruction : graph.instructions_of(graph.blocks[*id])) {
      if (!holds(instruction.sources[kScalarBase])) is_pinned[graph.code.index_of(instruction)] = false;
      const bool is_copy = instruction.format == Format::Sop1 && holds(instruction.sources[0]) &&
                           instruction.opcode->name == "s_mov_b64";
      for (const RegisterRange range : instruction.writes) {
        for (Reg reg = range.first; reg < std::min(range.end(), kVcc); ++reg) held[reg] = is_copy;
      }
    }
    for (const BlockId next : graph.blocks[*id].successors) {
      const Sgprs joined = held & arrivals[next].value_or(held);
      if (std::exchange(arrivals[next], joined) != joined) work.add(next);
    }
  }
  return is_pinned;
}

class ClauseScanner {
 public:
  ClauseScanner(const KernelContext& context, const FlowGraph& graph, std::optional<bool> xnack,
                Sightings& sightings)
      : context_(context), graph_(graph), xnack_(xnack), sightings_(sightings) {}

  void run() {
    std::vector<bool> is_reached(graph_.code.size());
    for (const FlowGraph::Block& block : graph_.blocks)
      std::fill(is_reached.begin() + block.first, is_reached.begin() + block.end, true);
    std::vector<const Instruction*> members;
    for (Index index = 0; index < graph_.code.size(); ++index) {
      const Instruction& next = graph_.code[index];
      if (!members.empty() &&
          (!clauses::goes_on(*members[0], next) || members.back()->next_address() != next.address)) {
        judge(members);
        members.clear();
      }
      if (is_reached[index] && clauses::is_member(next)) members.push_back(&next);
    }
    if (!members.empty()) judge(members);
  }

 private:
  // Scratch is pinned too.
  bool can_fault(const Instruction& access) {
    if (access.opcode->memory.kind == MemoryOperation::Kind::None || access.format == Format::Scratch)
      return false;
    if (access.format == Format::Smem) {
      if (is_pinned_.empty()) is_pinned_ = find_pinned_loads(context_, graph_);
      return !is_pinned_[graph_.code.index_of(access)];
    }
    const KernelDescriptor& descriptor = context_.kernel.descriptor;
    return access.format != Format::Mubuf || access.sources[kScalarBase].reg != 0 ||
           !descriptor.user_sgprs.private_segment_buffer || !descriptor.enable_private_segment;
  }

  // As in a run, notes are of interest only where XNACK is known to be on.
  void judge(clauses::Members members) {
    const bool is_lone = members.size() == 1;
    if (is_lone && (xnack_ != true || members[0]->format != Format::Smem || members[0]->result.dwords < 2))
      return;
    std::optional<Alarm> alarm = clauses::judge(members, context_.subtarget());
    if (!alarm || (alarm->weight == Alarm::Weight::Note && xnack_ != true) ||
        std::ranges::none_of(members, [&](const Instruction* member) { return can_fault(*member); }))
      return;
    // Only its address tells whether a lone load spans two pages.
    alarm->weight = hazard::weight_of(alarm->weight == Alarm::Weight::Note || is_lone || xnack_ == false);
    const Instruction* later = alarm->site.instruction;
    if (!sightings_.claim(*alarm->rule, alarm->weight, alarm->earlier, later)) return;
    sightings_.add(*alarm, alarm->earlier != nullptr
                               ? std::optional(Path{static_cast<size_t>(later - alarm->earlier - 1)})
                               : std::nullopt);
  }

  const KernelContext& context_;
  const FlowGraph& graph_;
  const std::optional<bool> xnack_;
  Sightings& sightings_;
  // Made on first use.
  std::vector<bool> is_pinned_;
};

}  // namespace

void scan_clauses(const KernelContext& context, const FlowGraph& graph, std::optional<bool> xnack,
                  Sightings& sightings) {
  if (clauses::can_be_replayed(context.program)) ClauseScanner(context, graph, xnack, sightings).run();
}

}  // namespace lanediff::scan
