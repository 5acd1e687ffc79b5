#pragma once

// What, other than a miscompile, can make two contents of a buffer differ.

#include "judge/executor.h"
#include "judge/scheduling.h"
#include "judge/sensitivity.h"
#include "judge/vulkan_latitude.h"
#include "reference/reference.h"

namespace lanediff {

// A buffer as one execution left it, or with no execution as an oracle has it.
struct Content {
  const Bytes& bytes;
  const Execution* execution = nullptr;
};

// Differing elements, as far as they have been accounted for. Those in neither set agree after all.
struct Remainder {
  Difference unexplained;
  // They differ for a reason that would also hide a fault.
  Difference uncompared;
  std::optional<Doubt> doubt;
  // Set where the reason is only a possibility, so that no other element or launch may outweigh it.
  std::optional<Doubt> obstacle;

  void set_aside(const Difference& elements, Doubt why);
};

// Each function takes from a remainder what it accounts for. Reruns are made when first needed, and kept.
class Excuses {
 public:
  Excuses(const CompiledCase& compiled_case, const std::optional<std::string>& kernel, const Launch& launch,
          std::span<const Execution> executions);

  // The elements that differ in their bits, or that are equal addresses of different symbols.
  Difference between_builds(size_t index, const Content& before, const Content& after) const;
  // Where no oracle and no other build does: what RADV's IR says of the output of a Vulkan driver.
  void vouch_for_driver(size_t index, const Content& found, Remainder& remainder);

  // `module` is the reference's, if `wanted` is. Returns the elements that name different symbols.
  Difference by_addresses(size_t index, const Content& wanted, const Content& found, Remainder& remainder,
                          const ReferenceModule* module = nullptr) const;
  // By the case's tolerances, and by each element's own sensitivity.
  void by_rounding(size_t index, const Content& wanted, const Content& found, Remainder& remainder);
  // By where two builds fuse a product and a sum, which can change a test, an overflow or a zero's sign.
  void by_contraction(size_t index, const Content& wanted, const Content& found, Remainder& remainder);
  // By poison, unwritten state, a race, a clock, or the order of waves and atomics.
  void by_chance(size_t index, const Content& wanted, const Content& found, Standard standard,
                 Remainder& remainder);

  // Whether correct builds of this kernel may round differently at all.
  bool may_round();
  // Null where the code cannot run on the emulator.
  RoundingProbe* probe_of(const Execution& execution);

 private:
  // Built code does not show what its source allowed.
  bool is_source_unknown() const;
  // The elements that two builds agree on once every fused multiply-add is split, and that this changes.
  Difference moved_by_fusing(size_t index, const Content& wanted, const Content& found);
  void doubt_split_fma(size_t index, const Content& wanted, const Content& found, const Difference& elements,
                       Remainder& remainder);
  void by_instability(size_t index, const Content& wanted, const Content& found, Remainder& remainder) const;
  void by_poison(size_t index, Remainder& remainder);
  void by_sensitivity(size_t index, const Content& wanted, const Content& found, Remainder& remainder);

  const CompiledCase& compiled_case_;
  const std::optional<std::string>& kernel_;
  const Launch& launch_;
  std::span<const Execution> executions_;
  std::optional<bool> may_round_;
  std::optional<ReferenceRun> outline_;
  std::map<const CheckedRun*, RoundingProbe> probes_;
  std::optional<SchedulingProbe> scheduling_;
  std::optional<VulkanLatitude> vulkan_;
};

}  // namespace lanediff
