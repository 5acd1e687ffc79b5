#include "emulator/caches.h"

namespace lanediff {

CacheHierarchy::CacheHierarchy(const KernelContext& context, bool spans_agents)
    : are_waves_apart_(context.is_wgp_mode() || context.is_tg_split()),
      passes_stores_on_(!are_waves_apart_ && !context.subtarget().has(Feature::Vscnt)),
      has_scope_bits_(context.subtarget().features.has_any({Feature::GFX940Insts, Feature::GFX12Insts})),
      has_several_l2_(context.subtarget().has(Feature::GFX940Insts)),
      spans_agents_(spans_agents && (has_scope_bits_ || context.subtarget().has(Feature::GFX90AInsts))),
      all_(kNearCache | kScalarCache |
           (has_scope_bits_ || spans_agents_ || context.subtarget().has(Feature::GFX10Insts) ? kFarCache
                                                                                             : 0)) {}

u8 CacheHierarchy::out_of_reach(Distance distance) const {
  if (distance == Distance::Device) return all_;
  return kScalarCache | (distance == Distance::Workgroup && are_waves_apart_ ? kNearCache : 0);
}

u8 CacheHierarchy::named_by_policy(const Instruction& instruction) const {
  const Addressing& policy = instruction.addressing;
  const bool is_scalar = instruction.format == Format::Smem;
  // CDNA 3's first scope is the workgroup, and RDNA 4's is the shader engine.
  const bool names_near = has_several_l2_ && !is_scalar
                              ? policy.has_far_bit || (policy.has_near_bit && are_waves_apart_)
                              : policy.has_near_bit || (has_scope_bits_ && policy.has_far_bit);
  const bool names_far =
      spans_agents_ ? policy.has_near_bit && (policy.has_far_bit || !has_scope_bits_) : policy.has_far_bit;
  return (names_near ? kNearCache | kScalarCache : 0) | (names_far ? kFarCache : 0);
}

u8 CacheHierarchy::hit_by(const Instruction& load) const {
  if (load.is_atomic()) return 0;
  return all_ & ~named_by_policy(load) & ~(load.format == Format::Smem ? kNearCache : kScalarCache);
}

u8 CacheHierarchy::invalidated_by(const Instruction& instruction) const {
  const u8 caches = instruction.opcode->cache.caches;
  if (!instruction.opcode->cache.invalidates) return 0;
  return all_ & (caches != 0 ? caches : named_by_policy(instruction) & ~kScalarCache);
}

bool CacheHierarchy::stays_dirty(const Instruction& store) const {
  // An atomic's sc1 says system scope.
  if (store.is_atomic() && has_several_l2_) return spans_agents_ && !store.addressing.has_far_bit;
  if (store.opcode->memory.kind != MemoryOperation::Kind::Store && !store.is_atomic()) return false;
  if (!has_scope_bits_) return spans_agents_ && !store.is_atomic();
  return (has_several_l2_ || spans_agents_) && (named_by_policy(store) & kFarCache) == 0;
}

bool CacheHierarchy::may_hide_flag(const Instruction& store) const {
  if (!has_scope_bits_) return false;
  return stays_dirty(store) || (!has_several_l2_ && !store.addressing.has_far_bit);
}

bool CacheHierarchy::writes_back(const Instruction& instruction) const {
  return instruction.opcode->cache.writes_back && (has_several_l2_ || spans_agents_) &&
         (!has_scope_bits_ || (named_by_policy(instruction) & kFarCache) != 0);
}

}  // namespace lanediff
