// Conversions to and from floats of 8 bits and fewer, and stochastic rounding (CDNA3, section 7.2; CDNA4,
// sections 7.3, 12.8 and 12.11).

#include <fmt/core.h>

#include "isa/narrow_conversion.h"
#include "isa/opcode_table.h"

namespace lanediff {
namespace {

u64 widened_pair(const NarrowFloat& format, u32 codes) {
  return bits_of<float>(format.value(codes)) | u64{bits_of<float>(format.value(codes >> 8))} << 32;
}

// These have SDWA and DPP forms, so they go through the lane loop.
template <const NarrowFloat& kFormat>
void add_unscaled_widening(OpcodeTable& table, const std::string& type) {
  table.vector("v_cvt_f32_" + type, [](u32 a) -> float { return kFormat.value(a); });
  table.vector("v_cvt_pk_f32_" + type, [](u32 a) { return widened_pair(kFormat, a); });
}

// RDNA 4 has no SDWA, so op_sel picks the byte, with its two bits exchanged, or the half (section 16.12).
template <const NarrowFloat& kFormat>
void add_selecting_widening(OpcodeTable& table, const std::string& type) {
  table
      .vector("v_cvt_f32_" + type,
              [](u32 a, Immediate op_sel) -> float {
                return kFormat.value(a >> (16 * bit(op_sel.value, 0) + 8 * bit(op_sel.value, 1)));
              })
      .with(Trait::OwnOpSel);
  table.vector("v_cvt_pk_f32_" + type, [](u16 a) { return widened_pair(kFormat, a); });
}

OperandType operand_type(const std::optional<NarrowFloat>& format, unsigned width) {
  const Type type = !format               ? Type::F32
                    : format == kFloat16  ? Type::F16
                    : format == kBFloat16 ? Type::BF16
                                          : Type::Int32;
  return {type, static_cast<u8>((width + 31) / 32)};
}

// `form` is the mnemonic between v_cvt_ and the types.
void add_row(OpcodeTable& table, std::string_view form, std::string_view to, std::string_view from) {
  NarrowConversion conversion{.from = narrow_float_named(from, table.subtarget()),
                              .to = narrow_float_named(to, table.subtarget()),
                              .count = form.ends_with("pk")                                 ? 2U
                                       : form.ends_with("pk32") || form.ends_with("2xpk16") ? 32U
                                                                                            : 1U,
                              .is_stochastic = form.find("sr") != std::string_view::npos,
                              .is_scaled = form.starts_with("scalef32")};
  if (!conversion.from && !conversion.is_stochastic) conversion.value_sources = 2;

  std::array<OperandType, 3> sources;
  auto next = std::fill_n(sources.begin(), conversion.value_sources,
                          operand_type(conversion.from, conversion.source_bits()));
  if (conversion.is_stochastic) *next++ = kDword;
  if (conversion.is_scaled) *next = {Type::F32, 1};
  Opcode& row = table.wave(fmt::format("v_cvt_{}_{}_{}", form, to, from),
                           operand_type(conversion.to, conversion.result_bits()), sources, convert_narrow);
  row.with(Trait::OwnOpSel).conversion = std::make_shared<NarrowConversion>(conversion);
  // The manuals leave open just how the random bits take part.
  if (conversion.is_stochastic) row.with(Trait::Approximate);
}

void add_scaled(OpcodeTable& table, std::string_view wide) {
  for (const char* narrow : {"fp8", "bf8", "fp4"}) {
    add_row(table, "scalef32_pk", wide, narrow);
    add_row(table, "scalef32_pk", narrow, wide);
  }
  add_row(table, "scalef32_sr_pk", "fp4", wide);
  for (const char* narrow : {"fp8", "bf8"}) {
    add_row(table, "scalef32_sr", narrow, wide);
    if (wide != "bf16") add_row(table, "scalef32", wide, narrow);
  }
  for (const char* narrow : {"fp6", "bf6"}) {
    add_row(table, "scalef32_pk32", wide, narrow);
    add_row(table, wide == "f32" ? "scalef32_2xpk16" : "scalef32_pk32", narrow, wide);
    add_row(table, "scalef32_sr_pk32", narrow, wide);
  }
}

}  // namespace

void add_narrow_convert(OpcodeTable& table) {
  if (!table.has(Feature::FP8ConversionInsts)) return;
  for (const char* narrow : {"fp8", "bf8"}) {
    add_row(table, "pk", narrow, "f32");
    add_row(table, "sr", narrow, "f32");
  }
  if (table.has(Feature::GFX12Insts)) {
    add_selecting_widening<kFp8>(table, "fp8");
    add_selecting_widening<kBf8>(table, "bf8");
    return;
  }
  if (table.has(Feature::FnuzFloats)) {
    add_unscaled_widening<kFp8Fnuz>(table, "fp8");
    add_unscaled_widening<kBf8Fnuz>(table, "bf8");
    return;
  }
  add_unscaled_widening<kFp8>(table, "fp8");
  add_unscaled_widening<kBf8>(table, "bf8");
  for (const char* half : {"f16", "bf16"}) add_row(table, "sr", half, "f32");
  for (const char* wide : {"f32", "f16", "bf16"}) add_scaled(table, wide);
  table.vector("v_prng_b32", [](u32 a) { return next_random(a); });
}

}  // namespace lanediff
