// Instructions that move data between lanes or registers (Vega 7nm, sections 12.8, 12.12 and 12.13).

#include "isa/lane_modifiers.h"
#include "isa/lane_routing.h"
#include "isa/opcode_table.h"
#include "support/error.h"

namespace lanediff {
namespace {

unsigned only_lane(const Registers& registers, const Instruction& instruction) {
  return std::countr_zero(instruction.lanes_used(registers));
}

void read_lane(Registers& registers, const Instruction& instruction) {
  const Operand& source = instruction.sources[0];
  const bool is_vgpr = source.kind == Operand::Kind::Vector;
  instruction.result.set_uniform(
      registers,
      is_vgpr ? registers.vector(source.reg)[only_lane(registers, instruction)] : source.uniform(registers));
}

void write_lane(Registers& registers, const Instruction& instruction) {
  registers.vector(instruction.result.reg)[only_lane(registers, instruction)] =
      instruction.sources[0].uniform(registers);
}

void require_vgpr_to_swap(const Instruction& instruction) {
  if (instruction.sources[0].kind != Operand::Kind::Vector)
    throw Unsupported("`{}` swaps with no VGPR", instruction.text);
}

void swap_registers(Registers& registers, const Instruction& instruction) {
  require_vgpr_to_swap(instruction);
  const Lanes source = registers.vector(instruction.sources[0].reg);
  const Lanes result = registers.vector(instruction.result.reg);
  merge(registers.vector(instruction.result.reg), source, registers.exec());
  merge(registers.vector(instruction.sources[0].reg), result, registers.exec());
}

void swap_halves(Registers& registers, const Instruction& instruction) {
  require_vgpr_to_swap(instruction);
  const auto half = [&](const Operand& operand, unsigned lane, Part part) {
    return reinterpret_cast<u8*>(&registers.vector(operand.reg)[lane]) + (part == Part::Word1 ? 2 : 0);
  };
  for (const unsigned lane : LanesOf(registers.exec())) {
    u8* source = half(instruction.sources[0], lane, instruction.source_modifiers[0][0].part);
    u8* result = half(instruction.result, lane, instruction.result_modifiers.part);
    const auto old = load<u16>(source);
    store(source, load<u16>(result));
    store(result, old);
  }
}

// CDNA4, section 12.8. Lanes `Distance` apart pair up: the lower gives its source, the upper its destination.
template <unsigned Distance>
void swap_rows(Registers& registers, const Instruction& instruction) {
  require_vgpr_to_swap(instruction);
  const u64 exec = registers.exec();
  for (const unsigned lane : LanesOf(exec)) {
    if (!bit(exec, lane ^ Distance))
      throw Unsupported("the manual does not say what `{}` does when lane {} is on and its partner is off",
                        instruction.text, lane);
    if ((lane & Distance) == 0)
      std::swap(registers.vector(instruction.sources[0].reg)[lane],
                registers.vector(instruction.result.reg)[lane + Distance]);
  }
}

// A lane that gets nothing from an active lane gets zero.
void route(Registers& registers, const Instruction& instruction) {
  const LaneRouting routing = *lane_routing(registers, instruction);
  const Lanes data = registers.vector(routing.data);
  Lanes& result = registers.vector(instruction.result.reg);
  for (const unsigned lane : LanesOf(instruction.lanes_written(registers))) {
    result[lane] = routing.source_lane[lane] == Dpp::kNoLane ? 0 : data[routing.source_lane[lane]];
  }
}

// The same for ds_bpermute_b32, which every shuffle of HIP is.
LANEDIFF_INLINE void pull(Registers& registers, const Instruction& instruction) {
  const u64 exec = registers.exec();
  const u32 within = std::min<u32>(instruction.opcode->routed_lanes, registers.wave_size) - 1;
  const u32 offset = instruction.addressing.offset;
  const Lanes& addresses = registers.vector(instruction.sources[kAddress].reg);
  Lanes data{};
  merge(data, registers.vector(instruction.sources[kData].reg),
        instruction.opcode->fetches_inactive ? registers.all_lanes : exec);
  Lanes pulled;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane)
    pulled[lane] = (lane & ~within) | ((addresses[lane] + offset) / 4 & within);
  for_each_lane(registers.all_lanes, [&](unsigned lane) { pulled[lane] = data[pulled[lane]]; });
  merge(registers.vector(instruction.result.reg), pulled, exec, registers.wave_size);
}

void permute(Registers& registers, const Instruction& instruction) {
  const auto is_vgpr = [&](unsigned source) {
    return instruction.sources[source].kind == Operand::Kind::Vector;
  };
  const bool has_lane_selects = instruction.opcode->source_count() == 2;
  if (!is_vgpr(0) || is_vgpr(1) != has_lane_selects || is_vgpr(2)) {
    throw Unsupported("`{}` needs its data in a VGPR, and {} selects", instruction.text,
                      has_lane_selects ? "vector" : "scalar");
  }
  route(registers, instruction);
}

// RDNA3, sections 16.8 and 16.12.
void add_permlane(OpcodeTable& table, const std::string& name, Routing routing, OperandType selects) {
  Opcode& row = table.wave(name, kDword, {kDword, selects, selects}, permute)
                    .with(Trait::OwnOpSel)
                    .in(OpClass::Permlane);
  row.routing = routing;
  row.lanes = LaneUse::Permuted;
}

}  // namespace

void add_cross_lane(OpcodeTable& table) {
  table.wave("v_readfirstlane_b32", kDword, {kDword}, read_lane)
      .in(OpClass::ReadFirstLane)
      .with(Trait::ScalarResult)
      .lanes = LaneUse::FirstActive;
  table.wave("v_readlane_b32", kDword, {kDword, kDword}, read_lane)
      .in(OpClass::ReadLane)
      .with(Trait::ScalarResult)
      .lanes = LaneUse::Selected;
  table.wave("v_writelane_b32", kDword, {kDword, kDword}, write_lane).in(OpClass::WriteLane).lanes =
      LaneUse::Selected;
  table.wave("v_swap_b32", kDword, {kDword, kDword}, swap_registers).with(Trait::Accumulates, Trait::Swaps);
  table.like("v_permlane16_swap_b32", "v_swap_b32").in(OpClass::Permlane).execute = swap_rows<16>;
  table.like("v_permlane32_swap_b32", "v_swap_b32").in(OpClass::Permlane).execute = swap_rows<32>;
  table.like("v_swaprel_b32", "v_swap_b32")
      .with(Trait::RelativeSource, Trait::RelativeResult, Trait::SplitsM0, Trait::ReadsM0);
  constexpr OperandType kHalf{Type::Int16, 1};
  table.wave("v_swap_b16", kHalf, {kHalf, kHalf}, swap_halves).with(Trait::Accumulates, Trait::Swaps);
  add_permlane(table, "v_permlane16_b32", Routing::OwnRow, kDword);
  add_permlane(table, "v_permlanex16_b32", Routing::OtherRow, kDword);
  for (const std::string stem : {"v_permlane16", "v_permlanex16"})
    table.like(stem + "_var_b32", stem + "_b32").sources[2] = {};
  add_permlane(table, "v_permlane64_b32", Routing::OtherHalf, {});
  Opcode& swizzle = table.wave("ds_swizzle_b32", kDword, {kDword}, route);
  swizzle.routing = Routing::Swizzle;
  swizzle.wait_event = WaitEvent::LdsAccess;
  Opcode& gather = table.like("ds_bpermute_b32", swizzle.name);
  gather.sources = {kDword, kDword};
  gather.routing = Routing::Gather;
  // RDNA3, section 12.5.2. RDNA 4 spans the wave again.
  if (table.has(Feature::GFX10Insts) && !table.has(Feature::GFX12Insts)) gather.routed_lanes = 32;
  table.like("ds_permute_b32", gather.name).routing = Routing::Scatter;
  gather.execute = SimdVersions<pull>::best();
  table.like("ds_bpermute_fi_b32", gather.name).fetches_inactive = true;
}

}  // namespace lanediff
