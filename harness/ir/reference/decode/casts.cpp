#include "reference/decode/decoder.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/memory.h"

namespace lanediff::reference {
namespace {

using Opcode = llvm::Instruction;

Operand cast_scalar(Decoder& decoder, const llvm::CastInst& cast, Operand value, const Field& from,
                    const Field& to) {
  Op op = decoder.op_for(cast, to, from);
  op.inputs = {value};
  op.flags |= integer_flags(cast);
  switch (cast.getOpcode()) {
    case Opcode::FPTrunc:
    case Opcode::FPExt: return decoder.apply(float_rule<kConversion>, op);
    case Opcode::FPToSI: op.immediate = 1; [[fallthrough]];
    case Opcode::FPToUI: return decoder.apply(float_to_integer_rule, op);
    case Opcode::SIToFP: op.immediate = 1; [[fallthrough]];
    case Opcode::UIToFP:
      if (cast.hasMetadata("nsz")) op.flags |= kNoSignedZeros;
      return decoder.apply(integer_to_float_rule, op);
    case Opcode::PtrToAddr:
    case Opcode::PtrToInt:
      op.space = space_of(cast.getSrcTy());
      op.width = from.width;
      value = decoder.apply(pointer_to_integer_rule, op);
      break;
    case Opcode::IntToPtr: value = decoder.apply(integer_to_pointer_rule, op); break;
    default: break;
  }
  return decoder.resize(value, from.width, to.width, cast.getOpcode() == Opcode::SExt, op.flags);
}

}  // namespace

Parts cast_pointers(Decoder& decoder, const llvm::Value* from, Space to) {
  Op op{.immediate = static_cast<u64>(space_of(from->getType())),
        .width = static_cast<u16>(is_segment(to) || to == Space::Constant32 ? 32 : 64),
        .space = to};
  const u64 upper_half = decoder.ir.getFnAttributeAsParsedInteger("amdgpu-32bit-address-high-bits");
  Parts parts = decoder.parts(from);
  for (Operand& part : parts) {
    op.inputs = {part, decoder.number(upper_half)};
    part = decoder.apply(cast_pointer_rule, op);
  }
  return parts;
}

Parts decode_cast(Decoder& decoder, const llvm::CastInst& cast) {
  const llvm::Value* source = cast.getOperand(0);
  if (cast.getOpcode() == Opcode::AddrSpaceCast && is_fat_pointer(cast.getType()))
    return fat_pointer_of(decoder, words_of_fat_pointer(decoder, source), &cast);
  if (cast.getOpcode() == Opcode::AddrSpaceCast)
    return cast_pointers(decoder, source, space_of(cast.getType()));
  const Fields& from = decoder.fields(source);
  const Fields& to = decoder.fields(&cast);
  Parts parts = decoder.parts(source);
  if (cast.getOpcode() == Opcode::BitCast) return decoder.repack(parts, from, to);
  if (!is_wide(source->getType()) && !is_wide(cast.getType())) {
    for (Operand& part : parts) part = cast_scalar(decoder, cast, part, from[0], to[0]);
    return parts;
  }
  const bool only_moves_bits =
      llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::IntToPtrInst, llvm::PtrToIntInst>(cast);
  if (!only_moves_bits || integer_flags(cast) != 0) return decode_wide(decoder, cast);
  const unsigned count = element_count(cast.getType());
  Parts result;
  for (unsigned i = 0; i < count; ++i)
    append(result,
           decoder.repack(share_of(parts, i, count), share_of(from, i, count), share_of(to, i, count)));
  return result;
}

}  // namespace lanediff::reference
