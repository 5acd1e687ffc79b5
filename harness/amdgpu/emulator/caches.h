#pragma once

// Which waves share a cache, and what each instruction does about it (LLVM's AMDGPUUsage, "Memory Model").

#include "emulator/dispatch.h"

namespace lanediff {

// The least that two accesses have in common.
enum class Distance : u8 { Wave, Workgroup, Device };

// Each set of caches is a mask of Cache.
class CacheHierarchy {
 public:
  CacheHierarchy(const KernelContext& context, bool spans_agents);
  explicit CacheHierarchy(const Dispatch& dispatch)
      : CacheHierarchy(dispatch, dispatch.source.spans_agents) {}

  // The waves of one workgroup may run on different compute units: in WGP mode, and in tgsplit mode.
  bool are_waves_apart() const { return are_waves_apart_; }
  // A compute unit keeps its waves' accesses in order all the way out, so one wave releases for the others.
  bool passes_stores_on() const { return passes_stores_on_; }
  // Those that a write at that distance leaves stale, in the worst placement of the waves.
  u8 out_of_reach(Distance distance) const;

  u8 hit_by(const Instruction& load) const;
  u8 invalidated_by(const Instruction& instruction) const;
  // It stays in its own L2 until a write-back.
  bool stays_dirty(const Instruction& store) const;
  // The same for a flag. CDNA 2 has no scope bits, and keeps flags for other agents in memory that it does
  // not cache. On RDNA 4 a write may end in the cache that its scope names (RDNA4, section 4.1.1).
  bool may_hide_flag(const Instruction& store) const;
  bool writes_back(const Instruction& instruction) const;

 private:
  u8 named_by_policy(const Instruction& instruction) const;

  bool are_waves_apart_;
  bool passes_stores_on_;
  // On CDNA 3 and RDNA 4 the two policy bits name a scope, not a cache each.
  bool has_scope_bits_;
  // CDNA 3 has several in one GPU. It also spends an atomic's first policy bit on asking for the old value.
  bool has_several_l2_;
  // The workgroups might be on different GPUs. Only from CDNA 2 on, and on RDNA 4, does that take other
  // instructions.
  bool spans_agents_;
  u8 all_;
};

}  // namespace lanediff
