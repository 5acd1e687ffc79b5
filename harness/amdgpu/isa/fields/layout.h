#pragma once

#include <optional>
#include <span>

#include "isa/instruction.h"

namespace lanediff::fields {

// Some bits of an instruction. A format that lacks the field leaves it empty, and it reads as 0.
struct Field {
  u8 low = 0;
  u8 width = 0;

  bool operator==(const Field&) const = default;
};

// How one family's microcode formats differ from another's.
struct FieldLayout {
  // The leading bits of a format.
  struct Tag {
    u8 width;
    u16 value;
    Format format;
  };
  // An operand code that is not its register's number. kDiscarded stands for NULL.
  struct ScalarCode {
    u8 code;
    Reg reg;
  };

  std::span<const Tag> tags;
  std::span<const ScalarCode> scalar_codes;

  struct {
    bool has_sdwa = false;
    // With it comes DPP's bit that fetches from inactive lanes.
    bool has_dpp8 = false;
    bool long_forms_have_literals = false;
    bool long_forms_have_dpp = false;
    // Otherwise v_cmpx writes a mask as well.
    bool cmpx_writes_only_exec = false;
    // Every 16-bit result leaves the other half of its register alone.
    bool keeps_other_half = false;
    // In the short forms, the top bit of a 16-bit operand's register picks the half.
    bool names_halves = false;
    // Where op_sel cannot pick halves, an inline constant fills both.
    bool repeats_inline_halves = false;
    // The opcodes of v_readfirstlane and v_readlane in VOP3.
    std::array<u16, 2> lane_reads;
    // By the opcode in VOP3.
    bool (*has_op_sel)(unsigned opcode);
  } vector;

  // What every memory instruction outside LDS has.
  struct Policy {
    // It asks an atomic for the old value.
    Field returns;
    // See Addressing.
    Field near_bit;
    Field far_bit;
  };

  struct {
    Policy policy;
    Field offset;
    // Otherwise bits say which of the two offsets there are.
    bool has_both_offsets = false;
  } scalar_memory;

  Field gds;

  struct {
    Policy policy;
    // Flat, scratch or global.
    Field segment;
    Field offset;
    Field scalar_address{48, 7};
    Field address{32, 8};
    Field data{40, 8};
    Field result{56, 8};
    // Otherwise that of a flat instruction has no sign bit.
    bool is_flat_offset_signed = false;
    Field to_lds;
    // Says, where scratch is architected, whether there is a vector address.
    Field scratch_vector;
    // The scalar address that leaves a scratch instruction with no address at all.
    std::optional<u8> no_address_code;
  } flat;

  struct {
    Policy policy;
    Field typed_far_bit;
    Field has_vector_offset;
    Field has_index;
    Field texture_fail;
    Field to_lds;
    Field offset{0, 12};
    Field format{19, 7};
    Field address{32, 8};
    Field data{40, 8};
    // It counts in fours.
    Field resource{48, 5};
    Field scalar_offset{56, 8};
    // Where one format holds both, this tells a typed instruction from an untyped one.
    Field is_typed;
  } buffer;
};

const FieldLayout& layout_of(Family family);

}  // namespace lanediff::fields
