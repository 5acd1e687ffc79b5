#pragma once

// The rules of LLVM's memory model (AMDGPUUsage, "Memory Model"), and how each is worded.

#include "checks/alarm.h"
#include "emulator/caches.h"

namespace lanediff::order {

constexpr std::string_view kLegalizer = "SIMemoryLegalizer";

// The source faults here hold where there is no IR to say more.
inline constexpr Rule kAtFence{
    "store-at-fence", FindingKind::MissingWait,
    "another wave uses global memory whose store was still in flight after a fence", SourceFault::None,
    kLegalizer};
inline constexpr Rule kAtBarrier{
    "store-at-barrier", FindingKind::MissingWait,
    "another wave uses global memory whose store was still in flight at the barrier", SourceFault::Race,
    kLegalizer};
inline constexpr Rule kAtFlag{"store-at-flag", FindingKind::MissingWait,
                              "another wave uses memory whose store was still in flight when a flag was set",
                              SourceFault::Race, kLegalizer};
inline constexpr Rule kLoadAtRelease{
    "load-at-release", FindingKind::MemoryOrder,
    "another wave overwrites global memory whose load was still in flight at a barrier or flag",
    SourceFault::Race, kLegalizer};
inline constexpr Rule kSequentialOrder{
    "seq-cst-order", FindingKind::MemoryOrder,
    "a load may pass an earlier store of its own wave, which `seq_cst` forbids", SourceFault::None,
    kLegalizer};
inline constexpr Rule kNoWriteBack{"missing-write-back", FindingKind::MemoryOrder,
                                   "another workgroup uses a store that may still be in its own L2",
                                   SourceFault::Race, kLegalizer};
inline constexpr Rule kWriteBackInFlight{"write-back-not-awaited", FindingKind::MemoryOrder,
                                         "a flag is set while the write-back of L2 is in flight",
                                         SourceFault::None, "SIInsertWaitcnts"};
inline constexpr Rule kFlagStaysDirty{"flag-not-written-back", FindingKind::MemoryOrder,
                                      "another workgroup waits for a store that may never leave its own L2",
                                      SourceFault::Race, kLegalizer};
inline constexpr Rule kNoInvalidation{"missing-invalidate", FindingKind::MemoryOrder,
                                      "a load of another wave's store may hit a stale line in a vector cache",
                                      SourceFault::Race, kLegalizer};
inline constexpr Rule kInvalidationOrder{
    "invalidate-order", FindingKind::MemoryOrder,
    "L0 is invalidated before L1, and may be filled from a stale line between the two", SourceFault::None,
    kLegalizer};
inline constexpr Rule kStaleScalarCache{"stale-scalar-cache", FindingKind::MemoryOrder,
                                        "a scalar load reads what a vector store of the same launch wrote",
                                        SourceFault::Race, "AMDGPUAnnotateUniformValues"};
inline constexpr Rule kStaleSpin{"stale-spin", FindingKind::MemoryOrder,
                                 "a wave waits for a store with a load that may hit a stale line for ever",
                                 SourceFault::Race, kLegalizer};
inline constexpr Rule kGlobalRace{
    "global-race", FindingKind::Race,
    "two waves meet in global memory with nothing to order them, and their order changes an output",
    SourceFault::Race};

inline constexpr std::array kRules{
    &kAtFence,          &kAtBarrier,         &kAtFlag,         &kLoadAtRelease,  &kSequentialOrder,
    &kNoWriteBack,      &kWriteBackInFlight, &kFlagStaysDirty, &kNoInvalidation, &kInvalidationOrder,
    &kStaleScalarCache, &kStaleSpin,         &kGlobalRace};

// Two accesses to the same bytes, of which the later may not see the earlier.
struct Conflict {
  const Rule* rule;
  Site earlier;
  Site later;
  u64 lanes = 0;
  // Those that may hold the old value.
  u8 caches = 0;
  SourceFault source_fault = SourceFault::None;
};

Alarm alarm_of(const Conflict& conflict, const Dispatch& dispatch);

}  // namespace lanediff::order
