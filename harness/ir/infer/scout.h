#pragma once

#include <list>

#include "infer/made_memory.h"
#include "infer/search.h"

namespace lanediff {

// A plan that the reference ran without finding fault.
struct Survivor {
  Plan plan;
  std::unique_ptr<MadeMemory> memory;
  std::vector<u32> blocks;
  std::vector<Visitors> first_visitors;
  u64 steps = 0;
  bool has_stored = false;
  bool is_checked = true;
  // Whether all correct builds take the same path.
  bool is_settled = true;
  // As ReferenceRun has them.
  bool may_depend_on_order = false;
  std::vector<u32> lds_reached;

  bool reaches(u32 block) const { return std::ranges::binary_search(blocks, block); }
  InferredLaunch launch() const;
};

// How a run ended that did not finish.
struct Obstacle {
  ReferenceRun::End end;
  ReferenceRun::Fault fault;
  std::string message;
};

// Tries plans on the reference, and counts what that costs.
class Scout {
 public:
  Scout(const ReferenceModule& module, const std::string& kernel, const Profile& profile,
        const SearchSettings& settings)
      : module_(module), kernel_(kernel), profile_(profile), settings_(settings) {}

  // Null if the plan fails, or has been tried. A survivor lives as long as this.
  const Survivor* attempt(Plan plan, u64 max_steps);
  // Runs a survivor again, to trace up to `most_lanes` of those that first came to one of its blocks.
  Following follow(const Survivor& survivor, u32 block, unsigned most_lanes);
  // The same through the machine code.
  std::vector<solve::Trace> follow_code(const Survivor& survivor, u32 block, unsigned most_lanes);
  // Whether it leaves some output undefined, as a wrong workgroup shape tends to.
  bool leaves_undefined(const Survivor& survivor);

  u64 steps_spent() const { return steps_spent_; }
  const std::optional<Obstacle>& first_obstacle() const { return first_obstacle_; }

  // What a run costs before its first step, and what judging a launch costs, however short it is.
  static constexpr u64 kStepsPerRun = 1000;
  static constexpr u64 kStepsPerLaunch = 3000;

 private:
  ReferenceRun run(const Launch& launch, u64 max_steps, MemoryMaker* maker, Following* following = nullptr);

  const ReferenceModule& module_;
  const std::string& kernel_;
  const Profile& profile_;
  const SearchSettings& settings_;
  std::vector<Plan> tried_;
  std::list<Survivor> survivors_;
  u64 steps_spent_ = 0;
  std::optional<Obstacle> first_obstacle_;
};

}  // namespace lanediff
