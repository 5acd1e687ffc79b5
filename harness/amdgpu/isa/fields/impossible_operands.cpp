#include "isa/fields/fields.h"

namespace lanediff::fields {
namespace {

bool has_reserved_selector(u64 word, Format format) {
  constexpr unsigned kReservedPart = 7;
  return bits(word, 50, 48) == kReservedPart || bits(word, 58, 56) == kReservedPart ||
         (format != Format::Vopc && (bits(word, 42, 40) == kReservedPart || bits(word, 44, 43) == 3));
}

bool has_scalar_destination(const FieldLayout& layout, unsigned vop3_opcode) {
  constexpr unsigned kCompares = 256;
  return vop3_opcode < kCompares || std::ranges::count(layout.vector.lane_reads, vop3_opcode) != 0;
}

}  // namespace

bool has_impossible_operand(const Encoded& encoded) {
  const u64 word = encoded.word;
  const auto& vector = encoded.layout.vector;
  switch (const Format format = encoded.format()) {
    case Format::Vop1:
    case Format::Vop2:
    case Format::Vopc: return bits(word, 8, 0) == kSdwaCode && has_reserved_selector(word, format);
    case Format::Vop3:
      if (has_scalar_destination(encoded.layout, bits(word, 25, 16)) && bits(word, 7, 0) == kLiteralCode)
        return true;
      [[fallthrough]];
    case Format::Vop3p:
      return !vector.long_forms_have_literals &&
             (bits(word, 40, 32) == kLiteralCode || bits(word, 49, 41) == kLiteralCode ||
              bits(word, 58, 50) == kLiteralCode);
    case Format::Mubuf:
    case Format::Mtbuf: return encoded[encoded.layout.buffer.scalar_offset] == kLiteralCode;
    default: return false;
  }
}

}  // namespace lanediff::fields
