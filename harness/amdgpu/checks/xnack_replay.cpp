// Finds the clauses that a wave has run and could not run again. The judge really restarts them.

#include <utility>

#include "checks/block_table.h"
#include "checks/checkers.h"
#include "checks/clause_rules.h"
#include "emulator/restart.h"

namespace lanediff {
namespace {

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
    const bool is_member = clauses::is_member(last);
    if (!clause.members.empty() && (block.length != 1 || !clauses::goes_on(*clause.members[0], last)))
      close(wave, clause);
    set_idle(wave, !is_member);
    if (!is_member) return;
    clause.members.push_back(&last);
    clause.last_block = &block;
  }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (!can_fault(access)) return;
    Clause& clause = clauses_[wave.index];
    clause.can_fault = true;
    clause.can_split = instruction.format == Format::Smem && access.kind == MemoryOperation::Kind::Load &&
                       dwords_before_page_break(access.addresses[0], instruction.opcode->memory.bytes) != 0;
  }

 private:
  void close(const Wave& wave, Clause& clause) {
    const size_t length = clause.members.size();
    if (clause.can_fault && (length > 1 || clause.can_split) &&
        std::exchange(settled_[*clause.last_block].length, length) != length) {
      if (std::optional<Alarm> alarm = clauses::judge(clause.members, subtarget_)) {
        alarm->site = wave.site(*alarm->site.instruction);
        alarms_.raise(std::move(*alarm));
      }
    }
    clause.members.clear();
    clause.can_fault = clause.can_split = false;
  }

  const Subtarget& subtarget_;
  Alarms& alarms_;
  std::vector<Clause> clauses_;
  BlockTable<Settled> settled_;
};

}  // namespace

Checker xnack_replay_checker() {
  return {clauses::all_rules(), [](const Dispatch& dispatch, Alarms& alarms) -> std::unique_ptr<Observer> {
            if (!clauses::can_be_replayed(dispatch.program)) return nullptr;
            return std::make_unique<XnackReplayChecker>(dispatch, alarms);
          }};
}

}  // namespace lanediff
