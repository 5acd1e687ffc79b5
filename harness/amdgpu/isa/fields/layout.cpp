// Chapter 13 of the Vega, CDNA and RDNA2 manuals, and chapter 15 of RDNA3's and RDNA4's. docs/errata.md has
// the fields that they misplace.

#include "isa/fields/layout.h"

namespace lanediff::fields {
namespace {

using Tag = FieldLayout::Tag;
using ScalarCode = FieldLayout::ScalarCode;

constexpr Tag kDs{6, 0b110110, Format::Ds};
constexpr Tag kFlat{6, 0b110111, Format::Flat};
constexpr Tag kMubuf{6, 0b111000, Format::Mubuf};
constexpr Tag kMtbuf{6, 0b111010, Format::Mtbuf};
constexpr Tag kGcnSmem{6, 0b110000, Format::Smem};
constexpr Tag kGcnVop3{6, 0b110100, Format::Vop3};
constexpr Tag kRdnaSmem{6, 0b111101, Format::Smem};
constexpr Tag kRdnaVop3{6, 0b110101, Format::Vop3};
constexpr Tag kGfx11Vop3p{8, 0b11001100, Format::Vop3p};
constexpr Tag kVopd{6, 0b110010, Format::Vopd};

constexpr std::array kGfx9Tags{
    Tag{9, 0b110100111, Format::Vop3p}, kGcnSmem, kGcnVop3, kDs, kFlat, kMubuf, kMtbuf};
constexpr std::array kGfx10Tags{
    Tag{9, 0b110011000, Format::Vop3p}, kRdnaSmem, kRdnaVop3, kDs, kFlat, kMubuf, kMtbuf};
constexpr std::array kGfx11Tags{kGfx11Vop3p, kRdnaSmem, kRdnaVop3, kVopd, kDs, kFlat, kMubuf, kMtbuf};
constexpr std::array kGfx12Tags{kGfx11Vop3p,
                                kRdnaSmem,
                                kRdnaVop3,
                                kVopd,
                                kDs,
                                Tag{6, 0b111011, Format::Flat},
                                Tag{6, 0b110001, Format::Mubuf}};

constexpr std::array kGfx9Codes{ScalarCode{102, kFlatScratch}, ScalarCode{103, kFlatScratch + 1},
                                ScalarCode{104, kXnackMask}, ScalarCode{105, kXnackMask + 1}};
constexpr std::array kGfx10Codes{ScalarCode{125, kDiscarded}};
constexpr std::array kGfx11Codes{ScalarCode{124, kDiscarded}, ScalarCode{125, kM0}};

constexpr Field at(u8 position) { return {position, 1}; }

// GLC is the first bit of the policy, and on an atomic it asks for the old value.
constexpr FieldLayout::Policy with_glc(u8 glc, u8 far_bit) { return {at(glc), at(glc), at(far_bit)}; }

// Before GFX11, an instruction that also has a short form has no op_sel.
constexpr FieldLayout kGfx9{.tags = kGfx9Tags,
                            .scalar_codes = kGfx9Codes,
                            .vector = {.has_sdwa = true,
                                       .lane_reads = {322, 649},
                                       .has_op_sel = [](unsigned opcode) { return opcode >= 448; }},
                            .scalar_memory = {.policy = with_glc(16, 16), .offset = {32, 21}},
                            .gds = at(16),
                            .flat = {.policy = with_glc(16, 25),
                                     .segment = {14, 2},
                                     .offset = {0, 13},
                                     .to_lds = at(13),
                                     .scratch_vector = at(13)},
                            .buffer = {.policy = with_glc(14, 15),
                                       .typed_far_bit = at(53),
                                       .has_vector_offset = at(12),
                                       .has_index = at(13),
                                       .texture_fail = at(55),
                                       .to_lds = at(16)}};

// Vega's formats, less what Vega added.
constexpr FieldLayout kGfx8 = [] {
  FieldLayout layout = kGfx9;
  layout.tags = layout.tags.subspan(1);
  layout.vector.has_op_sel = [](unsigned) { return false; };
  layout.flat = {.policy = {at(16), at(16)}};
  return layout;
}();

constexpr FieldLayout kGfx10{
    .tags = kGfx10Tags,
    .scalar_codes = kGfx10Codes,
    .vector = {.has_sdwa = true,
               .has_dpp8 = true,
               .long_forms_have_literals = true,
               .cmpx_writes_only_exec = true,
               .keeps_other_half = true,
               .lane_reads = {386, 864},
               .has_op_sel =
                   [](unsigned opcode) { return opcode >= 512 || (opcode >= 320 && opcode < 384); }},
    .scalar_memory = {.policy = with_glc(16, 14), .offset = {32, 21}, .has_both_offsets = true},
    .gds = at(17),
    .flat = {.policy = with_glc(16, 12),
             .segment = {14, 2},
             .offset = {0, 12},
             .to_lds = at(13),
             .no_address_code = 0x7f},
    .buffer = {.policy = with_glc(14, 15),
               .typed_far_bit = at(15),
               .has_vector_offset = at(12),
               .has_index = at(13),
               .texture_fail = at(55),
               .to_lds = at(16)}};

constexpr FieldLayout kGfx11{
    .tags = kGfx11Tags,
    .scalar_codes = kGfx11Codes,
    .vector = {.has_dpp8 = true,
               .long_forms_have_literals = true,
               .long_forms_have_dpp = true,
               .cmpx_writes_only_exec = true,
               .keeps_other_half = true,
               .names_halves = true,
               .repeats_inline_halves = true,
               .lane_reads = {386, 864},
               .has_op_sel = [](unsigned) { return true; }},
    .scalar_memory = {.policy = with_glc(14, 14), .offset = {32, 21}, .has_both_offsets = true},
    .gds = at(17),
    .flat = {.policy = with_glc(14, 14), .segment = {16, 2}, .offset = {0, 13}, .scratch_vector = at(55)},
    .buffer = {.policy = with_glc(14, 14),
               .typed_far_bit = at(14),
               .has_vector_offset = at(54),
               .has_index = at(55),
               .texture_fail = at(53)}};

// The lowest bit of the temporal hint, and the scope.
constexpr FieldLayout::Policy kGfx12Policy{at(52), at(50), at(51)};

constexpr FieldLayout kGfx12{.tags = kGfx12Tags,
                             .scalar_codes = kGfx11Codes,
                             .vector = kGfx11.vector,
                             .scalar_memory = {.policy = {.near_bit = at(21), .far_bit = at(22)},
                                               .offset = {32, 24},
                                               .has_both_offsets = true},
                             .flat = {.policy = kGfx12Policy,
                                      .segment = {24, 2},
                                      .offset = {72, 24},
                                      .scalar_address = {0, 7},
                                      .address = {64, 8},
                                      .data = {55, 8},
                                      .result = {32, 8},
                                      .is_flat_offset_signed = true,
                                      .scratch_vector = at(49)},
                             .buffer = {.policy = kGfx12Policy,
                                        .typed_far_bit = kGfx12Policy.far_bit,
                                        .has_vector_offset = at(62),
                                        .has_index = at(63),
                                        .texture_fail = at(22),
                                        .offset = {72, 24},
                                        .format = {55, 7},
                                        .address = {64, 8},
                                        .data = {32, 8},
                                        .resource = {43, 5},
                                        .scalar_offset = {0, 7},
                                        .is_typed = at(21)}};

}  // namespace

const FieldLayout& layout_of(Family family) {
  switch (family) {
    case Family::Gfx8: return kGfx8;
    case Family::Gfx9: return kGfx9;
    case Family::Gfx10: return kGfx10;
    case Family::Gfx11: return kGfx11;
    case Family::Gfx12: break;
  }
  return kGfx12;
}

}  // namespace lanediff::fields
