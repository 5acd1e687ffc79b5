// Follows whatever was never written through plain arithmetic, and notices when it first reaches anything
// else, such as memory, a branch or another lane. Correct code does that all the time and then masks the
// value away, so it is only a suspicion: the judge runs again with other junk.

#include <algorithm>
#include <set>
#include <utility>

#include "checks/block_table.h"
#include "checks/checkers.h"
#include "checks/dependents.h"

namespace lanediff {
namespace {

constexpr Rule kUnwritten{"unwritten-state", FindingKind::UndefinedLane,
                          "an output depends on a register or memory that was never written",
                          SourceFault::UndefinedBytes};

// What all but the last instruction of a block need from before it, and what they write.
struct BodySummary {
  explicit BodySummary(const DecodedBlock& block) {
    std::set<Reg> seen;
    std::set<Reg> written;
    for (const Instruction& instruction :
         std::span(block.instructions).first(block.instructions.size() - 1)) {
      for (const RegisterRange range : instruction.reads) {
        for (Reg reg = range.first; reg < range.end(); ++reg) {
          if (!written.contains(reg) && seen.insert(reg).second) reads.push_back({reg, &instruction});
        }
      }
      for (const RegisterRange range : instruction.writes) {
        for (Reg reg = range.first; reg < range.end(); ++reg) written.insert(reg);
      }
    }

    writes.assign(written.begin(), written.end());
  }

  struct Read {
    Reg reg;
    const Instruction* first_reader;
    // Found once the register is seen undefined.
    mutable std::optional<Dependents> dependents;
  };

  std::vector<Read> reads;
  std::vector<Reg> writes;
};

struct WaveShadow {
  // For each register, the lanes that hold a defined value. A scalar has only lane 0.
  std::array<u64, kRegisterEnd> written;
  // Empty until something is made of an unwritten register. Then, for each register, the read that it follows
  // from.
  std::vector<const BodySummary::Read*> origins;
  // For each byte of scratch, the lanes that were ever written.
  std::vector<u64> scratch;
  // These lanes have written all of that part of it.
  Extent full_scratch;
  u64 full_lanes = 0;
};

class UndefinedLaneChecker final : public Observer {
 public:
  UndefinedLaneChecker(const Dispatch& dispatch, Alarms& alarms)
      : alarms_(alarms),
        waves_(dispatch.waves_per_workgroup),
        lds_(align_up(dispatch.lds_bytes, kLoadPadding)) {}

  void workgroup_started() override {
    std::ranges::fill(lds_, 0);
    full_lds_ = {};
  }

  void wave_started(const Wave& wave, std::span<const PresetRegister> preset) override {
    WaveShadow& shadow = waves_[wave.index];
    shadow.written.fill(0);
    shadow.origins.clear();
    shadow.scratch.clear();
    shadow.full_scratch = {};

    for (const auto& [reg, lanes] : preset) shadow.written[reg] = lanes;
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    if (has_suspicion_) return set_idle(wave, true);
    WaveShadow& shadow = waves_[wave.index];
    const BodySummary& body = bodies_[block];
    const u64 exec = wave.registers.exec();

    const auto lacks = [&](Reg reg, u64 lanes) {
      return (~shadow.written[reg] & (is_vector(reg) ? lanes : 1)) != 0;
    };
    const auto write = [&](Reg reg, u64 lanes) { shadow.written[reg] |= is_vector(reg) ? lanes : 1; };
    spreading_.clear();
    for (const BodySummary::Read& read : body.reads) {
      if (!lacks(read.reg, exec)) continue;
      if (!read.dependents) read.dependents.emplace(block, read.reg);
      if (read.dependents->escapes) return suspect(wave, *read.first_reader, read.reg);
      const BodySummary::Read* origin = origin_of(shadow, read.reg);
      spreading_.push_back(
          {&*read.dependents, origin != nullptr ? origin : &read, ~shadow.written[read.reg] & exec});
    }
    for (const Reg reg : body.writes) write(reg, exec);
    if (!spreading_.empty()) spread(wave, shadow, exec);

    const Instruction& last = block.last();
    if (last.opcode == nullptr) return;
    const u64 lanes = last.lanes_used(wave.registers);
    for (const RegisterRange range : last.reads) {
      for (Reg reg = range.first; reg < range.end(); ++reg) {
        if (lacks(reg, lanes)) return suspect(wave, last, reg);
      }
    }
    const u64 lanes_written = last.lanes_written(wave.registers);
    for (const RegisterRange range : last.writes) {
      for (Reg reg = range.first; reg < range.end(); ++reg) write(reg, lanes_written);
    }
    // Until something spreads, lanes only ever become written, so these have nothing new to show here.
    if (shadow.origins.empty() && last.opcode->lanes == LaneUse::Active && !last.dpp)
      has_seen(wave, block, exec);
  }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (has_suspicion_) return;
    bool is_written = !access.reads_padding;
    if (access.space == Access::Space::Lds) is_written &= visit_lds(access);
    if (access.space == Access::Space::Scratch) is_written &= visit_scratch(waves_[wave.index], access);
    if (!is_written) suspect(wave, instruction);
  }

  void reading_past_lds(const Wave& wave, const Instruction& instruction, u64, bool gets_junk) override {
    if (gets_junk && !has_suspicion_) suspect(wave, instruction);
  }

 private:
  struct Spreading {
    const Dependents* dependents;
    const BodySummary::Read* origin;
    u64 lanes;
  };

  static const BodySummary::Read* origin_of(const WaveShadow& shadow, Reg reg) {
    return shadow.origins.empty() ? nullptr : shadow.origins[reg];
  }

  void spread(const Wave& wave, WaveShadow& shadow, u64 exec) {
    if (shadow.origins.empty()) {
      shadow.origins.resize(kRegisterEnd);
      forget_seen_blocks(wave);
    }
    for (const auto& [dependents, origin, lanes] : spreading_) {
      for (const auto& [reg, is_lane_wise] : dependents->results) {
        shadow.written[reg] &= ~(is_lane_wise ? lanes : is_vector(reg) ? exec : 1);
        shadow.origins[reg] = origin;
      }
    }
  }

  // These return false if the access reads an unwritten byte.
  bool visit_lds(const Access& access) {
    const auto [first, end] = access.survey->extent;
    if (full_lds_.holds(access.survey->extent)) return true;
    u8* const flags = lds_.data();
    const bool is_dense = access.survey->pattern != Survey::Pattern::Near;
    const bool is_full = std::memchr(flags + first, 0, end - first) == nullptr;
    if (is_full || is_dense) {
      if (!is_full) std::memset(flags + first, 1, end - first);
      widen(full_lds_, access.survey->extent);
      return is_full || !access.reads();
    }
    constexpr u32 kWritten = 0x01010101;
    u32 all = kWritten;
    for (unsigned at = 0; at < access.bytes; at += access.bytes >= 4 ? 4 : 1) {
      const u32* offsets = access.survey->offsets.data();
      if (access.bytes < 4) {
        for_each_lane(access.lanes,
                      [&](unsigned lane) { all &= std::exchange(flags[offsets[lane] + at], 1) * kWritten; });
      } else if (access.reads()) {
        // A read of an unwritten byte ends the watch, so it need mark nothing.
        for_each_lane(access.lanes, [&](unsigned lane) { all &= load<u32>(flags + at + offsets[lane]); });
      } else {
        for_each_lane(access.lanes, [&](unsigned lane) { store(flags + at + offsets[lane], kWritten); });
      }
    }
    return all == kWritten || !access.reads();
  }

  static bool visit_scratch(WaveShadow& shadow, const Access& access) {
    const Extent extent = access.survey->extent;
    if (shadow.full_scratch.holds(extent) && (access.lanes & ~shadow.full_lanes) == 0) return true;
    if (shadow.scratch.size() < extent.end) shadow.scratch.resize(extent.end);
    const std::span reached = std::span(shadow.scratch).subspan(extent.first, extent.end - extent.first);
    u64 full = ~u64{0};
    if (access.survey->pattern == Survey::Pattern::Uniform) {
      for (u64& written : reached) full &= std::exchange(written, written | access.lanes);
      return (access.lanes & ~full) == 0 || !access.reads();
    }
    for (size_t i = 0; i < reached.size() && (access.lanes & ~full) == 0; ++i) full &= reached[i];
    if ((access.lanes & ~full) == 0) {
      if (full != std::exchange(shadow.full_lanes, full)) shadow.full_scratch = {};
      widen(shadow.full_scratch, extent);
      return true;
    }
    u64 unwritten = 0;
    for (const unsigned lane : LanesOf(access.lanes)) {
      for (u64& written : std::span(shadow.scratch).subspan(access.survey->offsets[lane], access.bytes))
        unwritten |= lane_bit(lane) & ~std::exchange(written, written | lane_bit(lane));
    }
    return unwritten == 0 || !access.reads();
  }

  // Where the two do not touch, the later one takes over.
  static void widen(Extent& full, Extent more) {
    if (more.end < full.first || full.end < more.first) full = {};
    full.include(more);
  }

  void suspect(const Wave& wave, const Instruction& instruction, std::optional<Reg> reg = {}) {
    has_suspicion_ = true;
    const BodySummary::Read* origin = reg ? origin_of(waves_[wave.index], *reg) : nullptr;
    alarms_.raise({.rule = &kUnwritten,
                   .weight = Alarm::Weight::Suspicion,
                   .site = wave.site(origin != nullptr ? *origin->first_reader : instruction),
                   .reg = origin != nullptr ? origin->reg : reg});
  }

  Alarms& alarms_;
  std::vector<WaveShadow> waves_;
  // A flag for each byte, and a part in which all are set.
  std::vector<u8> lds_;
  Extent full_lds_;
  BlockTable<BodySummary> bodies_;
  std::vector<Spreading> spreading_;
  bool has_suspicion_ = false;
};

}  // namespace

Checker undefined_lane_checker() { return checker_of<UndefinedLaneChecker>({&kUnwritten}); }

}  // namespace lanediff
