#include "isa/lane_routing.h"

#include "isa/bit_math.h"
#include "isa/dpp.h"

namespace lanediff {
namespace {

// Vega 7nm, section 12.13.1.
unsigned swizzle_source(u32 pattern, unsigned lane) {
  const unsigned half = lane & 32;
  const u32 mask = bits(pattern, 4, 0);
  if (pattern >= 0xe000)
    return half | (reversed_bits<u32>(lane % 32) >> 27 >> std::popcount(mask)) | (lane & mask);
  if (pattern >= 0xc000) {
    const u32 distance = bit(pattern, 10) ? -bits(pattern, 9, 5) : bits(pattern, 9, 5);
    return half | (lane & mask) | ((lane + distance) & ~mask & 31);
  }
  if (bit(pattern, 15)) return (lane & ~3U) | (pattern >> (lane % 4 * 2) & 3);
  return half | (((lane & mask) | bits(pattern, 9, 5)) ^ bits(pattern, 14, 10));
}

LaneRouting permuted(LaneRouting routing, const Dpp& dpp, u64 exec) {
  for (const unsigned lane : LanesOf(exec)) {
    if (dpp.has_source(lane, exec)) routing.source_lane[lane] = dpp.source_lane[lane];
  }
  return routing;
}

}  // namespace

std::optional<LaneRouting> lane_routing(const Registers& registers, const Instruction& instruction) {
  const Routing kind = instruction.opcode->routing;
  if (kind == Routing::None && !instruction.dpp) return std::nullopt;
  const u64 exec = registers.exec();
  const bool has_addresses = kind == Routing::Gather || kind == Routing::Scatter;
  LaneRouting routing{
      .data = instruction.sources[has_addresses ? unsigned{kData} : instruction.opcode->dpp_source()].reg};
  routing.source_lane.fill(Dpp::kNoLane);
  if (instruction.dpp) return permuted(routing, *instruction.dpp, exec);
  if (instruction.opcode->lanes == LaneUse::Permuted)
    return permuted(routing, permutation_of(registers, instruction), exec);
  const auto addressed_lane = [&](unsigned lane) {
    const unsigned group = std::min<unsigned>(instruction.opcode->routed_lanes, registers.wave_size);
    const u32 address =
        registers.vector(instruction.sources[kAddress].reg)[lane] + instruction.addressing.offset;
    return (lane & ~(group - 1)) | (address / 4 & (group - 1));
  };
  for (const unsigned lane : LanesOf(exec)) {
    if (kind == Routing::Scatter) {
      // The highest sender wins.
      routing.source_lane[addressed_lane(lane)] = lane;
      continue;
    }
    const unsigned from =
        kind == Routing::Gather ? addressed_lane(lane) : swizzle_source(instruction.addressing.offset, lane);
    if (bit(exec, from) || instruction.opcode->fetches_inactive) routing.source_lane[lane] = from;
  }
  return routing;
}

}  // namespace lanediff
