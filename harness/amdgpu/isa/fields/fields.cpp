#include "isa/fields/fields.h"

#include "isa/decoder.h"
#include "isa/dual_issue.h"
#include "support/error.h"

namespace lanediff::fields {
namespace {

// LLVM prints the two operations with this between them.
constexpr std::string_view kDualSeparator = " :: ";

void read_dual_issue(Instruction& whole, const Encoded& encoded) {
  const size_t split = whole.text.find(kDualSeparator);
  std::array operations{whole, whole};
  operations[0].text = whole.text.substr(0, split);
  operations[1].text = whole.text.substr(split + kDualSeparator.size());
  for (unsigned i = 0; i < operations.size(); ++i) {
    operations[i].opcode = find_opcode(mnemonic_of(operations[i].text), encoded.subtarget);
    if (operations[i].opcode == nullptr) throw Unsupported("the emulator lacks it");
    read_dual_operation(operations[i], encoded, i);
    operations[i].complete();
  }
  issue_together(whole, std::move(operations[0]), std::move(operations[1]));
}

}  // namespace

Encoded::Encoded(std::span<const u8> code, const Subtarget& gpu)
    : subtarget(gpu), layout(layout_of(gpu.family)) {
  std::array<u8, 16> padded{};
  std::copy_n(code.begin(), std::min(code.size(), padded.size()), padded.begin());
  word = load<u64>(padded.data());
  tail = load<u64>(padded.data() + 8);
}

Format Encoded::format() const {
  if (!bit(word, 31)) {
    const u32 opcode = bits(word, 30, 25);
    return opcode == 0x3f ? Format::Vop1 : opcode == 0x3e ? Format::Vopc : Format::Vop2;
  }
  switch (bits(word, 31, 23)) {
    case 0b101111101: return Format::Sop1;
    case 0b101111110: return Format::Sopc;
    case 0b101111111: return Format::Sopp;
    default: break;
  }
  if (bits(word, 31, 28) == 0b1011) return Format::Sopk;
  if (!bit(word, 30)) return Format::Sop2;
  for (const FieldLayout::Tag& tag : layout.tags) {
    if (bits(word, 31, 32 - tag.width) != tag.value) continue;
    constexpr std::array kSegments{Format::Flat, Format::Scratch, Format::Global, Format::Unknown};
    if (tag.format == Format::Flat) return kSegments[(*this)[layout.flat.segment]];
    return tag.format == Format::Mubuf && (*this)[layout.buffer.is_typed] != 0 ? Format::Mtbuf : tag.format;
  }
  return Format::Unknown;
}

void read_fields(Instruction& instruction, const Encoded& encoded) {
  instruction.format = encoded.format();
  if (instruction.format == Format::Vopd) return read_dual_issue(instruction, encoded);
  if (is_salu(instruction.format)) {
    read_scalar_fields(instruction, encoded);
  } else if (instruction.opcode->matrix) {
    read_matrix_fields(instruction, encoded);
  } else if (is_valu(instruction.format)) {
    read_vector_fields(instruction, encoded);
    if (instruction.opcode->conversion) read_conversion_selects(instruction);
  } else if (is_memory(instruction.format)) {
    read_memory_fields(instruction, encoded);
  } else {
    throw Unsupported("the emulator lacks its format");
  }
  instruction.complete();
}

}  // namespace lanediff::fields
