// A clause has no branch in it, so each is a run of neighbours in the code.

#include "checks/clause_rules.h"
#include "checks/hazard/path_rules.h"
#include "scan/sightings.h"

namespace lanediff::scan {
namespace {

// Tells the accesses that cannot fault: the runtime pins scratch, and what the first SGPRs point to.
class PinnedMemory {
 public:
  explicit PinnedMemory(const KernelContext& context) {
    const KernelDescriptor::UserSgprs& user = context.kernel.descriptor.user_sgprs;
    const unsigned pointers = 2 * (user.dispatch_ptr + user.queue_ptr + user.kernarg_segment_ptr);
    has_scratch_resource_ = user.private_segment_buffer && context.kernel.descriptor.enable_private_segment;
    untouched_ = low_bits(pointers) << (user.private_segment_buffer ? 4 : 0);
  }

  bool holds(const Instruction& access) const {
    const Reg base = access.sources[kScalarBase].reg;
    if (access.format == Format::Smem) return base < 64 && bit(untouched_, base);
    return access.format == Format::Scratch ||
           (access.format == Format::Mubuf && has_scratch_resource_ && base == 0);
  }

  // Past a branch, a later instruction may have run first.
  void pass(const Instruction& instruction) {
    for (const RegisterRange range : instruction.writes) {
      if (range.first < 64) untouched_ &= ~(low_bits(range.count) << range.first);
    }
    if (control_of(instruction) == Control::Branch || control_of(instruction) == Control::Jump)
      untouched_ = 0;
  }

 private:
  u64 untouched_;
  bool has_scratch_resource_;
};

// As in a run, notes are of interest only where XNACK is known to be on.
void judge(clauses::Members members, const KernelContext& context, std::optional<bool> xnack,
           Sightings& sightings) {
  const bool is_lone = members.size() == 1;
  if (is_lone && (xnack != true || members[0]->format != Format::Smem || members[0]->result.dwords < 2))
    return;
  std::optional<Alarm> alarm = clauses::judge(members, context.subtarget());
  if (!alarm || (alarm->weight == Alarm::Weight::Note && xnack != true)) return;
  // Only its address tells whether a lone load spans two pages.
  alarm->weight = hazard::weight_of(alarm->weight == Alarm::Weight::Note || is_lone || xnack == false);
  const Instruction* later = alarm->site.instruction;
  if (!sightings.claim(*alarm->rule, alarm->weight, alarm->earlier, *later)) return;
  sightings.add(*alarm, alarm->earlier != nullptr
                            ? std::optional(Path{static_cast<size_t>(later - alarm->earlier - 1)})
                            : std::nullopt);
}

}  // namespace

void scan_clauses(const KernelContext& context, const FlowGraph& graph, std::optional<bool> xnack,
                  Sightings& sightings) {
  if (!clauses::can_be_replayed(context.program)) return;
  std::vector<bool> is_reached(graph.code.size());
  for (const FlowGraph::Block& block : graph.blocks)
    std::fill(is_reached.begin() + block.first, is_reached.begin() + block.end, true);
  PinnedMemory pinned(context);
  std::vector<const Instruction*> members;
  bool can_fault = false;
  const auto close = [&] {
    if (std::exchange(can_fault, false)) judge(members, context, xnack, sightings);
    members.clear();
  };
  for (Index index = 0; index < graph.code.size(); ++index) {
    const Instruction& instruction = graph.code[index];
    if (!members.empty() && (!clauses::goes_on(*members[0], instruction) ||
                             members.back()->next_address() != instruction.address))
      close();
    if (is_reached[index] && clauses::is_member(instruction)) {
      members.push_back(&instruction);
      can_fault |=
          instruction.opcode->memory.kind != MemoryOperation::Kind::None && !pinned.holds(instruction);
    }
    pinned.pass(instruction);
  }
  close();
}

}  // namespace lanediff::scan
