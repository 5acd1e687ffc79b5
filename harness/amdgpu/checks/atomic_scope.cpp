// On RDNA 4 an atomic may act in the cache that its scope names. Two workgroups then each update a copy.

#include <unordered_map>

#include "checks/checkers.h"
#include "checks/citation.h"

namespace lanediff {
namespace {

constexpr Rule kNarrowAtomic{
    "atomic-scope", FindingKind::MemoryOrder,
    "two workgroups update one address with atomics that may stay in their own caches", SourceFault::Race,
    "SIMemoryLegalizer"};
constexpr size_t kMostAddresses = 1 << 20;

// Of one run. Each of its threads, and each workgroup that stays resident, has a checker of its own.
struct FirstUpdates {
  std::mutex mutex;
  std::unordered_map<u64, Site> by_address;
};

class AtomicScopeChecker final : public Observer {
 public:
  AtomicScopeChecker(const Dispatch& dispatch, Alarms& alarms)
      : subtarget_(dispatch.subtarget()), alarms_(alarms), first_updates_(alarms.shared<FirstUpdates>()) {}

  bool watches_space(Access::Space space) const override { return space == Access::Space::Global; }
  bool watches_block(const DecodedBlock& block) const override { return is_narrow(block.last()); }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (!is_narrow(instruction)) return;
    const std::scoped_lock lock(first_updates_.mutex);
    if (first_updates_.by_address.size() >= kMostAddresses) first_updates_.by_address.clear();
    for (const unsigned lane : LanesOf(access.lanes)) {
      const Site* other = nullptr;
      for (unsigned byte = 0; byte < access.bytes; byte += sizeof(u32)) {
        const Site& first =
            first_updates_.by_address.try_emplace(access.addresses[lane] + byte, wave.site(instruction))
                .first->second;
        if (first.workgroup != wave.workgroup) other = &first;
      }
      if (other == nullptr) continue;
      alarms_.raise({.rule = &kNarrowAtomic,
                     .site = wave.site(instruction),
                     .earlier = other->instruction,
                     .lanes = lane_bit(lane),
                     .message = std::string(kNarrowAtomic.summary),
                     .citation = cite(subtarget_, {.rdna4 = "4.1.1"}),
                     .mend = "set `scope:SCOPE_DEV` on both"});
      return;
    }
  }

 private:
  static bool is_narrow(const Instruction& instruction) {
    return is_vmem(instruction.format) && instruction.is_atomic() && !instruction.addressing.has_far_bit;
  }

  const Subtarget& subtarget_;
  Alarms& alarms_;
  FirstUpdates& first_updates_;
};

}  // namespace

Checker atomic_scope_checker() {
  return {{&kNarrowAtomic}, [](const Dispatch& dispatch, Alarms& alarms) -> std::unique_ptr<Observer> {
            if (!dispatch.subtarget().has(Feature::GFX12Insts)) return nullptr;
            return std::make_unique<AtomicScopeChecker>(dispatch, alarms);
          }};
}

}  // namespace lanediff
