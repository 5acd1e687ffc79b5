// Arithmetic, comparisons, vectors and aggregates.

#include <llvm/IR/Operator.h>

#include "reference/decode/decoder.h"
#include "reference/machine/addresses.h"
#include "reference/machine/operations/control.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/memory.h"

namespace lanediff::reference {
namespace {

using Opcode = llvm::Instruction;

Integer integer_operation(unsigned opcode) {
  switch (opcode) {
    case Opcode::Add: return Integer::Add;
    case Opcode::Sub: return Integer::Subtract;
    case Opcode::Mul: return Integer::Multiply;
    case Opcode::Shl: return Integer::ShiftLeft;
    case Opcode::LShr: return Integer::ShiftRight;
    case Opcode::AShr: return Integer::ShiftRightSigned;
    case Opcode::And: return Integer::And;
    case Opcode::Or: return Integer::Or;
    case Opcode::Xor: return Integer::Xor;
    case Opcode::UDiv: return Integer::Divide;
    case Opcode::SDiv: return Integer::DivideSigned;
    case Opcode::URem: return Integer::Remainder;
    default: return Integer::RemainderSigned;
  }
}

Rule float_operation(unsigned opcode) {
  switch (opcode) {
    case Opcode::FNeg: return negate_rule;
    case Opcode::FAdd: return float_rule<kSum>;
    case Opcode::FSub: return float_rule<kDifference>;
    case Opcode::FMul: return product_rule;
    case Opcode::FDiv: return float_rule<kQuotient>;
    default: return float_rule<kRemainder>;
  }
}

Parts decode_arithmetic(Decoder& decoder, const llvm::Instruction& instruction) {
  if (is_wide(instruction.getType()) && (!instruction.isBitwiseLogicOp() || integer_flags(instruction) != 0))
    return decode_wide(decoder, instruction);
  const Parts a = decoder.parts(instruction.getOperand(0));
  const Parts b = decoder.parts(instruction.getOperand(instruction.getNumOperands() - 1));
  Parts result;
  for (size_t i = 0; const Field& field : decoder.fields(&instruction)) {
    if (field.format == Format::None) {
      result.push_back(decoder.integer(integer_operation(instruction.getOpcode()), field.width, a[i], b[i],
                                       integer_flags(instruction)));
    } else {
      Op op = decoder.op_for(instruction, field, field);
      op.inputs = instruction.isUnaryOp() ? Parts{a[i]} : Parts{a[i], b[i]};
      result.push_back(decoder.apply(float_operation(instruction.getOpcode()), op));
    }
    ++i;
  }
  return result;
}

// In LDS and private memory `null` is address 0, where a build may put any object.
Parts compared_parts(Decoder& decoder, const llvm::Value& value, const llvm::Value& other) {
  Parts parts = decoder.parts(&value);
  if (llvm::isa<llvm::ConstantPointerNull>(other) && is_segment(space_of(other.getType())))
    parts[0] = decoder.apply(pointer_to_integer_rule,
                             {.inputs = {parts[0]}, .width = 32, .space = space_of(other.getType())});
  return parts;
}

Parts decode_comparison(Decoder& decoder, const llvm::CmpInst& comparison) {
  if (is_wide(comparison.getOperand(0)->getType())) return decode_wide(decoder, comparison);
  const Parts a = compared_parts(decoder, *comparison.getOperand(0), *comparison.getOperand(1));
  const Parts b = compared_parts(decoder, *comparison.getOperand(1), *comparison.getOperand(0));
  const Field& field = decoder.fields(comparison.getOperand(0))[0];
  Parts result;
  for (size_t i = 0; i < a.size(); ++i)
    result.push_back(compare(decoder, comparison, comparison.getPredicate(), field, a[i], b[i]));
  return result;
}

Parts decode_select(Decoder& decoder, const llvm::SelectInst& choice) {
  const Parts conditions = decoder.parts(choice.getCondition());
  Parts result = decoder.parts(choice.getTrueValue());
  const Parts others = decoder.parts(choice.getFalseValue());
  for (size_t i = 0; const Field& field : decoder.fields(&choice)) {
    result[i] = decoder.select(conditions[i * conditions.size() / result.size()], result[i], others[i], field,
                               decoder.op_for(choice, field, field).flags);
    ++i;
  }
  return result;
}

Parts poison_like(Decoder& decoder, llvm::Type* type) {
  Parts parts(decoder.layout.fields(type).size(), decoder.constant(Scalar::poison()));
  return parts;
}

Operand is_index(Decoder& decoder, const llvm::Value* index, Integer relation, u64 element) {
  const u16 width = decoder.fields(index)[0].width;
  return decoder.integer(relation, 64, decoder.resize(decoder.scalar(index), width, 64),
                         decoder.number(element));
}

Parts select_parts(Decoder& decoder, Operand condition, Parts yes, const Parts& no, llvm::Type* type) {
  for (size_t i = 0; i < yes.size(); ++i)
    yes[i] = decoder.select(condition, yes[i], no[i], decoder.layout.fields(type)[i]);
  return yes;
}

Parts decode_extract(Decoder& decoder, const llvm::ExtractElementInst& extract) {
  const Parts vector = decoder.parts(extract.getVectorOperand());
  const unsigned count = element_count(extract.getVectorOperandType());
  Parts result = poison_like(decoder, extract.getType());
  if (const auto* index = llvm::dyn_cast<llvm::ConstantInt>(extract.getIndexOperand()))
    return index->getValue().ult(count) ? share_of(vector, index->getZExtValue(), count) : result;
  for (unsigned i = 0; i < count; ++i) {
    result = select_parts(decoder, is_index(decoder, extract.getIndexOperand(), Integer::Equal, i),
                          share_of(vector, i, count), result, extract.getType());
  }
  return result;
}

Parts decode_insert(Decoder& decoder, const llvm::InsertElementInst& insert) {
  const Parts vector = decoder.parts(insert.getOperand(0));
  const Parts element = decoder.parts(insert.getOperand(1));
  const llvm::Value* index = insert.getOperand(2);
  const unsigned count = element_count(insert.getType());
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index);
  if (known != nullptr && known->getValue().uge(count)) return poison_like(decoder, insert.getType());
  Parts result;
  for (unsigned i = 0; i < count; ++i) {
    const Parts old = share_of(vector, i, count);
    append(result, known != nullptr ? known->equalsInt(i) ? element : old
                                    : select_parts(decoder, is_index(decoder, index, Integer::Equal, i),
                                                   element, old, insert.getOperand(1)->getType()));
  }
  if (known != nullptr) return result;
  return select_parts(decoder, is_index(decoder, index, Integer::Less, count), result,
                      poison_like(decoder, insert.getType()), insert.getType());
}

Parts decode_shuffle(Decoder& decoder, const llvm::ShuffleVectorInst& shuffle) {
  Parts both = decoder.parts(shuffle.getOperand(0));
  append(both, decoder.parts(shuffle.getOperand(1)));
  Parts result;
  for (const int index : shuffle.getShuffleMask()) {
    append(result, index < 0 ? poison_like(decoder, shuffle.getType()->getScalarType())
                             : share_of(both, index, 2 * element_count(shuffle.getOperand(0)->getType())));
  }
  return result;
}

i64 first_part_of_member(ModuleLayout& layout, llvm::Type* type, llvm::ArrayRef<unsigned> indices) {
  size_t first = 0;
  for (const unsigned index : indices) {
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
      first += index * layout.fields(type).size();
    } else {
      for (unsigned i = 0; i < index; ++i) first += layout.fields(type->getStructElementType(i)).size();
      type = type->getStructElementType(index);
    }
  }
  return static_cast<i64>(first);
}

Parts decode_member(Decoder& decoder, const llvm::Instruction& instruction) {
  Parts whole = decoder.parts(instruction.getOperand(0));
  llvm::Type* type = instruction.getOperand(0)->getType();
  if (const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
    std::ranges::copy(decoder.parts(insert->getInsertedValueOperand()),
                      whole.begin() + first_part_of_member(decoder.layout, type, insert->getIndices()));
    return whole;
  }
  const auto first =
      whole.begin() + first_part_of_member(decoder.layout, type,
                                           llvm::cast<llvm::ExtractValueInst>(instruction).getIndices());
  return {first, first + std::ssize(decoder.fields(&instruction))};
}

Parts decode_freeze(Decoder& decoder, const llvm::Instruction& freeze) {
  Parts parts = decoder.parts(freeze.getOperand(0));
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = decoder.apply(freeze_rule, {.inputs = {parts[i]}, .width = decoder.fields(&freeze)[i].width});
  return parts;
}

}  // namespace

u32 integer_flags(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(instruction))
    return (instruction.hasNoUnsignedWrap() ? kNoUnsignedWrap : 0U) |
           (instruction.hasNoSignedWrap() ? kNoSignedWrap : 0U);
  const bool may_promise = llvm::isa<llvm::PossiblyExactOperator, llvm::PossiblyDisjointInst,
                                     llvm::PossiblyNonNegInst, llvm::ICmpInst>(instruction);
  return may_promise && instruction.hasPoisonGeneratingFlags() ? kExact : 0U;
}

Operand compare(Decoder& decoder, const llvm::Instruction& instruction, llvm::CmpInst::Predicate predicate,
                const Field& field, Operand a, Operand b) {
  using Comparison = llvm::ICmpInst;
  if (Comparison::isFPPredicate(predicate) && field.format != Format::None) {
    Op op = decoder.op_for(instruction, {.width = 1}, field);
    op.inputs = {a, b};
    op.immediate = predicate;
    return decoder.apply(compare_floats_rule, op);
  }
  if (!Comparison::isIntPredicate(predicate)) stop_unknown("this predicate");
  if (Comparison::isGT(predicate) || Comparison::isGE(predicate)) {
    std::swap(a, b);
    predicate = Comparison::getSwappedPredicate(predicate);
  }
  const Integer operation = predicate == Comparison::ICMP_EQ    ? Integer::Equal
                            : predicate == Comparison::ICMP_NE  ? Integer::Unequal
                            : predicate == Comparison::ICMP_ULT ? Integer::Less
                            : predicate == Comparison::ICMP_ULE ? Integer::AtMost
                            : predicate == Comparison::ICMP_SLT ? Integer::LessSigned
                                                                : Integer::AtMostSigned;
  return decoder.integer(operation, field.width, a, b, integer_flags(instruction));
}

Parts decode_instruction(Decoder& decoder, const llvm::Instruction& instruction) {
  using llvm::cast;
  if (instruction.isBinaryOp() || instruction.isUnaryOp()) return decode_arithmetic(decoder, instruction);
  if (instruction.isCast()) return decode_cast(decoder, cast<llvm::CastInst>(instruction));
  switch (instruction.getOpcode()) {
    case Opcode::ICmp:
    case Opcode::FCmp: return decode_comparison(decoder, cast<llvm::CmpInst>(instruction));
    case Opcode::Select: return decode_select(decoder, cast<llvm::SelectInst>(instruction));
    case Opcode::ExtractElement: return decode_extract(decoder, cast<llvm::ExtractElementInst>(instruction));
    case Opcode::InsertElement: return decode_insert(decoder, cast<llvm::InsertElementInst>(instruction));
    case Opcode::ShuffleVector: return decode_shuffle(decoder, cast<llvm::ShuffleVectorInst>(instruction));
    case Opcode::ExtractValue:
    case Opcode::InsertValue: return decode_member(decoder, instruction);
    case Opcode::Freeze: return decode_freeze(decoder, instruction);
    case Opcode::GetElementPtr: return decode_address(decoder, cast<llvm::GetElementPtrInst>(instruction));
    case Opcode::Call: return decode_call(decoder, cast<llvm::CallInst>(instruction));
    default: return decode_memory(decoder, instruction);
  }
}

}  // namespace lanediff::reference
