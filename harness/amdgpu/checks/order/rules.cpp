#include "checks/order/rules.h"
#include <fmt/format.h>

#include "checks/wait_counters.h"

namespace lanediff::order {
namespace {

std::string wait_for(const Instruction& access, const Dispatch& dispatch) {
  const WaitCounters counters(dispatch);
  PendingAccess pending = counters.issue(access);
  if (access.format == Format::Flat) pending.complete(kLgkmCount);
  return counters.needed_wait(pending);
}

// The scope bits that reach all workgroups, each with a space before it.
std::string_view far_bits(const Dispatch& dispatch) {
  if (dispatch.subtarget().has(Feature::GFX12Insts))
    return dispatch.source.spans_agents ? " scope:SCOPE_SYS" : " scope:SCOPE_DEV";
  return !dispatch.subtarget().has(Feature::GFX940Insts) ? ""
         : dispatch.source.spans_agents                  ? " sc0 sc1"
                                                         : " sc1";
}

std::string invalidation_of(u8 caches, const Dispatch& dispatch) {
  const Subtarget& subtarget = dispatch.subtarget();
  const bool is_far = (caches & kFarCache) != 0;
  if (subtarget.has(Feature::GFX940Insts))
    return fmt::format("buffer_inv{}", is_far ? far_bits(dispatch) : " sc0");
  if (subtarget.has(Feature::GFX12Insts))
    return fmt::format("global_inv{}", is_far ? far_bits(dispatch) : " scope:SCOPE_SE");
  if (!subtarget.has(Feature::GFX10Insts))
    return is_far ? "buffer_invl2; buffer_wbinvl1_vol" : "buffer_wbinvl1_vol";
  return caches == kNearCache  ? "buffer_gl0_inv"
         : caches == kFarCache ? "buffer_gl1_inv"
                               : "buffer_gl1_inv; buffer_gl0_inv";
}

std::string_view policy_past(u8 caches, const Dispatch& dispatch) {
  const Subtarget& subtarget = dispatch.subtarget();
  const bool is_far = (caches & kFarCache) != 0;
  if (subtarget.has(Feature::GFX940Insts)) return is_far ? far_bits(dispatch).substr(1) : "sc0";
  if (subtarget.has(Feature::GFX12Insts)) return is_far ? far_bits(dispatch).substr(1) : "scope:SCOPE_SE";
  if (!is_far || !subtarget.has(Feature::GFX10Insts) || subtarget.has(Feature::GFX11Insts)) return "glc";
  return caches == kFarCache ? "dlc" : "glc dlc";
}

// What may go wrong, and what would mend it.
std::pair<std::string, std::string> account_of(const Conflict& conflict, const Dispatch& dispatch) {
  const Rule* rule = conflict.rule;
  const std::string wait = wait_for(*conflict.earlier.instruction, dispatch);
  const bool is_gfx12 = dispatch.subtarget().has(Feature::GFX12Insts);
  const std::string_view write_back = is_gfx12 ? "global_wb" : "buffer_wbl2";
  const std::string_view its_wait = is_gfx12 ? "s_wait_storecnt 0x0" : "s_waitcnt vmcnt(0)";
  if (rule == &kAtFence || rule == &kAtBarrier || rule == &kAtFlag) {
    const std::string_view place = rule == &kAtFence ? "fence" : rule == &kAtBarrier ? "barrier" : "flag";
    return {fmt::format("had not finished storing at its {}", place),
            fmt::format("put `{}` between the store and the {}{}", wait, place,
                        rule == &kAtFence ? "" : "; in the source, that takes a release")};
  }
  if (rule == &kLoadAtRelease)
    return {"had not finished loading",
            fmt::format("put `{}` between the load and the barrier or flag", wait)};
  if (rule == &kSequentialOrder && conflict.caches != 0)
    return {"may load from a line that is older than its own store, although `seq_cst` orders the two",
            fmt::format("set `{}` on the load", policy_past(conflict.caches, dispatch))};
  if (rule == &kSequentialOrder)
    return {"loads while its own store is in flight, although `seq_cst` orders the two",
            fmt::format("put `{}` between the store and the load", wait)};
  if (rule == &kNoWriteBack)
    return {"stored, and did not write back from its L2",
            fmt::format("put `{}{}` and `{}` between the store and the flag", write_back, far_bits(dispatch),
                        its_wait)};
  if (rule == &kWriteBackInFlight)
    return {"stored, and had not finished writing back from its L2",
            fmt::format("put `{}` between `{}` and the flag", its_wait, write_back)};
  if (rule == &kFlagStaysDirty)
    return {fmt::format("stored, which may stay in its {} for ever", is_gfx12 ? "own cache" : "L2"),
            fmt::format("set `{}` on the store", conflict.earlier.instruction->is_atomic() && !is_gfx12
                                                     ? "sc1"
                                                     : far_bits(dispatch).substr(1))};
  if (rule == &kInvalidationOrder)
    return {"stored, and another wave may have filled L0 with the old value from L1",
            dispatch.subtarget().has(Feature::GFX10Insts) ? "put `buffer_gl1_inv` before `buffer_gl0_inv`"
                                                          : "put `buffer_invl2` before `buffer_wbinvl1_vol`"};
  if (rule == &kStaleScalarCache)
    return {"stored, and the scalar cache may hold the old value",
            "use a vector load, or put `s_dcache_inv` after the store is complete"};
  if (rule == &kNoInvalidation)
    return {"stored, and a cache may hold the old value",
            fmt::format("put `{}` before the load, and after the barrier or the wait for the flag",
                        invalidation_of(conflict.caches, dispatch))};
  if (rule == &kStaleSpin)
    return {"stored, and a cache may keep the old value for ever",
            fmt::format("set `{}` on the load", policy_past(conflict.caches, dispatch))};
  return {conflict.earlier.instruction->sources[kData] ? "stores, with nothing to order the two"
                                                       : "loads, with nothing to order the two",
          "put a barrier, or a release and an acquire, between the two instructions, or use one atomic"};
}

}  // namespace

Alarm alarm_of(const Conflict& conflict, const Dispatch& dispatch) {
  const auto& [rule, earlier, later, lanes, caches, source_fault] = conflict;
  auto [fault, mend] = account_of(conflict, dispatch);
  const bool stores = later.instruction->opcode->memory.kind == MemoryOperation::Kind::Store;
  if (rule != &kSequentialOrder) {
    fault = fmt::format("{} what wave {} of workgroup {} {}", stores ? "overwrites" : "reads", earlier.wave,
                        earlier.workgroup, fault);
  }
  return {.rule = rule,
          .site = later,
          .earlier = earlier.instruction,
          .lanes = lanes,
          .message = fmt::format("wave {} of workgroup {} {}", later.wave, later.workgroup, fault),
          .citation = "LLVM's AMDGPUUsage, Memory Model",
          .mend = std::move(mend),
          .source_fault = source_fault};
}

}  // namespace lanediff::order
