// Packed math and mixed precision (Vega 7nm, section 12.10; CDNA4, section 12.10).

#include "isa/lane_modifiers.h"
#include "isa/opcode_table.h"

namespace lanediff {
namespace {

Opcode& add_packed_form(OpcodeTable& table, const std::string& stem) {
  return table.like("v_pk_" + stem, "v_" + stem).without(Trait::KeepsOtherHalf).with(Trait::Packed);
}

template <class Function>
void add_mixed(OpcodeTable& table, const std::string& stem, Function function) {
  table.vector(stem + "_f32", function).with(Trait::MixedPrecision, Trait::PassesNans);
  table.vector(stem + "lo_f16", [](float a, float b, float c) -> F16 { return Function{}(a, b, c); })
      .with(Trait::MixedPrecision, Trait::PassesNans, Trait::KeepsOtherHalf);
  table.like(stem + "hi_f16", stem + "lo_f16").with(Trait::WritesHighHalf);
}

// Each half of the result comes from one source, as op_sel picks it.
LANEDIFF_INLINE void move_halves(Registers& registers, const Instruction& instruction) {
  std::array<Lanes, 2> halves;
  for (unsigned i = 0; i < 2; ++i) {
    const Operand& source = instruction.sources[i];
    const unsigned dword = bit(instruction.immediate, i);
    if (source.kind == Operand::Kind::Vector) {
      halves[i] = registers.vector(source.reg + dword);
    } else {
      halves[i].fill(static_cast<u32>(source.uniform(registers) >> (32 * dword)));
    }
  }
  for (unsigned i = 0; i < 2; ++i)
    copy_lanes(registers.vector(instruction.result.reg + i), halves[i], registers.exec());
}

}  // namespace

void add_packed(OpcodeTable& table) {
  for (const char* stem :
       {"mad_i16",     "mad_u16",     "mul_lo_u16", "add_i16", "add_u16", "sub_i16", "sub_u16", "lshlrev_b16",
        "lshrrev_b16", "ashrrev_i16", "min_i16",    "min_u16", "max_i16", "max_u16", "add_f16", "mul_f16",
        "fma_f16",     "min_f16",     "max_f16",    "add_f32", "mul_f32", "fma_f32"}) {
    add_packed_form(table, stem);
  }
  table.like("v_pk_fmac_f16", "v_pk_fma_f16").with(Trait::Accumulates);
  for (const char* stem :
       {"min_num_f16", "max_num_f16", "minimum_f16", "maximum_f16", "minimum3_f16", "maximum3_f16"})
    add_packed_form(table, stem);
  table.wave("v_pk_mov_b32", kDword, {kDword, kDword}, SimdVersions<move_halves>::best()).with(Trait::Packed);

  add_mixed(table, "v_mad_mix", [](float a, float b, float c) { return unfused_mad(a, b, c); });
  add_mixed(table, "v_fma_mix", [](float a, float b, float c) { return std::fma(a, b, c); });
  table.at("v_fma_mix_f32").with(Trait::Multiplies).unfused_kernel = table.at("v_fma_f32").unfused_kernel;
}

}  // namespace lanediff
