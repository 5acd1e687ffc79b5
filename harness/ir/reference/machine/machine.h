#pragma once

#include <atomic>
#include "reference/machine/entry.h"
#include "reference/machine/follower.h"
#include "reference/machine/open_sets.h"
#include "reference/machine/wave.h"

namespace lanediff::reference {

// Of workgroups, waves, the lanes of an atomic, and the two sides of a branch.
enum class Order : u8 { Forward, Backward, Interleaved };

struct Workgroup {
  Dim3 id{};
  // Counted along x first.
  u64 number = 0;
  std::deque<Wave> waves;
  // By cell.
  std::unordered_map<u64, Region> lds;
  // It did something other than wait for memory to change.
  bool has_progressed = false;
};

// One run of one launch.
class Machine {
 public:
  struct Choice {
    std::string cause;
    Site site;
  };

  // Throws InputError and Stop.
  Machine(const Program& its_program, const Entry& its_entry, const Launch& its_launch,
          const ReferenceOptions& options, Order its_order, OpenSets& its_open_sets,
          const FollowedObjects& its_followed);

  // Runs every `stride`th workgroup, ending with the last. Throws Stop and NeedsHistory.
  void run(u64 stride);
  // Runs some workgroups as if none had run before. Returns false if they need others, or once it `is_over`.
  bool run_apart(u64 first, u64 end, const std::atomic<bool>& is_over);
  // Goes on as if it had run those itself. Returns false, having changed nothing, if they would have gone
  // otherwise.
  bool take_over(const Machine& later);
  // Adds all but how the run ended.
  void report(ReferenceRun& run) const;

  void count(u32 block, u32 steps, const Wave& wave) {
    if (!is_reached_[block]) reach(block, {wave.group->number, wave.index, wave.active});
    charge(steps);
  }
  void charge(u64 steps) {
    steps_ += steps;
    if (steps_ > step_limit_) stop_at_limit();
  }
  // For registers and stacks.
  void take_memory(u64 bytes);
  // Correct builds may go another way from here.
  void note_open_choice(std::string_view cause, Site site) {
    if (!open_choice) open_choice = {std::string(cause), site};
  }
  // Of a fence or an atomic.
  void note_scope(const Op& op) {
    if (!op.has(kWithinWorkgroup)) (op.has(kSystemScope) ? has_system_scope : has_agent_scope) = true;
  }
  // Null for a wave that is not followed.
  Follower* follower_of(const Wave& wave);
  // Null if no object has that cell.
  Region* lds_object(Workgroup& group, u64 cell);

  const Program& program;
  const Entry& entry;
  const Launch& launch;
  const Order order;
  OpenSets& open_sets;
  const FollowedObjects& followed;
  const unsigned wave_size;
  const u32 waves_per_workgroup;
  // There no permute or DPP reaches from one half of a wave of 64 to the other.
  const bool has_gfx9_insts;
  const bool has_gfx10_insts;
  const bool has_gfx12_insts;
  GlobalMemory memory;
  const std::vector<Scalar> argument_parts;
  // What the stores to each volatile or atomic place have offered. The key names the workgroup that it is
  // for, or none for the device.
  std::map<std::pair<const Workgroup*, u64>, Known> offers;
  bool has_stored = false;
  bool is_contended = false;
  // Not all of those that contend commute.
  bool may_depend_on_order = false;
  bool has_global_atomics = false;
  bool has_bare_barrier = false;
  bool has_bare_flag = false;
  bool has_agent_scope = false;
  bool has_system_scope = false;
  std::optional<Choice> open_choice;
  ReferenceRun::StackUse stack;

 private:
  void reach(u32 block, const Visitors& visitors);
  [[noreturn]] void stop_at_limit() const;
  void start(Workgroup& group, u64 number);
  void report_sample(ReferenceRun& run) const;
  // Returns whether it has ended.
  bool advance(Workgroup& group);
  void retire(const Workgroup& group);
  // Whether its workgroups have done nothing that is meant for others.
  bool keeps_to_itself() const;
  void keep_sequential_pairs(const Workgroup& group);
  void note_lds_reached(const Workgroup& group, std::vector<u32>& reached) const;

  const ReferenceOptions& options_;
  const u64 max_steps_;
  const u64 max_workgroup_steps_;
  u64 step_limit_;
  u64 steps_ = 0;
  u64 memory_taken_ = 0;
  u32 waves_started_ = 0;
  u64 workgroups_ended_ = 0;
  Zeroed<bool> is_reached_;
  std::map<u32, Visitors> blocks_reached_;
  std::optional<Follower> follower_;
  // Of the dynamic LDS, and then of each Local argument.
  std::vector<std::pair<std::string, u32>> lds_sizes_;
  std::vector<u32> lds_reached_;
  decltype(SourceOrder::sequential) sequential_;
  std::vector<std::unique_ptr<Workgroup>> resident_;
};

}  // namespace lanediff::reference
