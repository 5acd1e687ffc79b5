// Calls, inline assembly, and what attributes and metadata promise about a value.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include "reference/decode/decoder.h"
#include "reference/machine/open_sets.h"
#include "reference/machine/operations/control.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/lanes.h"
#include "reference/machine/operations/memory.h"

namespace lanediff::reference {
namespace {

void limit_to_range(Decoder& decoder, Parts& parts, llvm::Type* type, u64 lower, u64 upper) {
  if (is_wide(type) || lower == upper) return;
  for (Operand& part : parts) {
    part = decoder.emit({.run = run_range,
                         .rule = range_rule,
                         .inputs = {part, decoder.number(lower), decoder.number(upper)},
                         .width = decoder.layout.fields(type)[0].width});
  }
}

void exclude_classes(Decoder& decoder, Parts& parts, llvm::Type* type, u64 classes) {
  for (size_t i = 0; const Field& field : decoder.layout.fields(type)) {
    parts[i] = decoder.apply(
        exclude_classes_rule,
        {.inputs = {parts[i], decoder.number(classes)}, .width = 1, .input_format = field.format});
    ++i;
  }
}

void require_defined(Decoder& decoder, const Parts& parts, const char* what) {
  if (!parts.empty()) decoder.emit({.run = run_require_defined, .inputs = parts, .text = what}, 0);
}

bool has_only_comments(llvm::StringRef assembly) {
  return llvm::all_of(llvm::split(assembly, '\n'), [](llvm::StringRef line) {
    line = line.trim();
    return line.empty() || line.starts_with(";") || line.starts_with("//");
  });
}

// Assembly with no instruction leaves a tied input as it is, and any other output open.
Parts decode_assembly(Decoder& decoder, const llvm::CallInst& call, const llvm::InlineAsm& assembly) {
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  const llvm::StringRef all = assembly.getConstraintString();
  if (!has_only_comments(assembly.getAsmString()) || all.contains('*') || all.contains("exec"))
    stop_unknown("inline assembly");
  if (all.contains("~{memory}")) decoder.emit({.run = run_fence, .flags = kWithinWave}, 0);
  llvm::Type* whole = call.getType();
  if (whole->isVoidTy()) return {};
  const llvm::ArrayRef<llvm::Type*> outputs = whole->isStructTy() ? whole->subtypes() : llvm::ArrayRef(whole);
  Parts result;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const size_t tied = constraints[i].MatchingInput - outputs.size();
    if (tied < call.arg_size() && call.getArgOperand(tied)->getType() == outputs[i]) {
      const Parts parts = decoder.parts(call.getArgOperand(tied));
      const bool is_scalar = constraints[i].Codes[0].find_first_of("va") == std::string::npos;
      for (const Operand& part : is_scalar ? parts : Parts())
        decoder.emit({.run = across_lanes<run_expect_uniform>, .inputs = {part}}, 0);
      append(result, parts);
    } else {
      for (const Field& field : decoder.layout.fields(outputs[i]))
        result.push_back(decoder.constant(Scalar::partly(0, low_bits(field.width), kArbitrary)));
    }
  }
  return result;
}

// One that LLVM has dropped is known by the start of its name.
std::string_view intrinsic_name(const llvm::Function& callee) {
  llvm::StringRef name = callee.getName();
  if (callee.getIntrinsicID() != llvm::Intrinsic::not_intrinsic) {
    name = llvm::Intrinsic::getBaseName(callee.getIntrinsicID());
  } else if (name.starts_with("llvm.amdgcn.ldexp.") && callee.arg_size() == 2 &&
             callee.getReturnType()->isFloatingPointTy()) {
    name = "llvm.amdgcn.ldexp";
  } else {
    return {};
  }
  return name.substr(std::string_view("llvm.").size());
}

Parts decode_intrinsic(Decoder& decoder, const llvm::CallInst& call, const llvm::Function& callee) {
  const std::string_view name = intrinsic_name(callee);
  for (Intrinsic* decode :
       {decode_memory_intrinsic, decode_wave_intrinsic, decode_matrix_intrinsic, decode_small_float_intrinsic,
        decode_buffer_intrinsic, decode_generic_intrinsic}) {
    if (std::optional<Parts> parts = decode(decoder, call, name)) return *parts;
  }
  stop_unknown(fmt::format("`{}`", callee.getName().str()));
}

Parts decode_function_call(Decoder& decoder, const llvm::CallInst& call) {
  if (call.getFunctionType()->isVarArg()) stop_unknown("a call with variable arguments");
  const size_t results = decoder.fields(&call).size();
  Op op{.run = run_call,
        .inputs = {decoder.scalar(call.getCalledOperand())},
        .flags = call.hasRetAttr(llvm::Attribute::Range) || call.hasMetadata(llvm::LLVMContext::MD_range)
                     ? 0
                     : fate_of(call),
        .immediate = std::bit_cast<u64>(call.getFunctionType()),
        .width = static_cast<u16>(results),
        .input_width = static_cast<u16>(call.getCallingConv())};
  if (is_repeatable(decoder.tables, call)) op.flags |= kIsRepeatable;
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    const llvm::Value* argument = call.getArgOperand(i);
    const Parts parts = apply_attributes(decoder, decoder.parts(argument), argument->getType(),
                                         call.getParamAttributes(i), "an argument marked noundef");
    // It travels in scalar registers.
    if (call.paramHasAttr(i, llvm::Attribute::InReg)) {
      for (const Operand& part : parts)
        decoder.emit({.run = across_lanes<run_expect_uniform>, .inputs = {part}}, 0);
    }
    append(op.inputs, parts);
  }
  return decoder.emit(op, results);
}

}  // namespace

Parts apply_attributes(Decoder& decoder, Parts parts, llvm::Type* type, llvm::AttributeSet attributes,
                       const char* what) {
  if (const llvm::Attribute range = attributes.getAttribute(llvm::Attribute::Range); range.isValid())
    limit_to_range(decoder, parts, type, range.getRange().getLower().getLimitedValue(),
                   range.getRange().getUpper().getLimitedValue());
  if (attributes.hasAttribute(llvm::Attribute::NonNull)) limit_to_range(decoder, parts, type, 1, 0);
  if (const llvm::FPClassTest classes = attributes.getNoFPClass(); classes != llvm::fcNone)
    exclude_classes(decoder, parts, type, classes);
  if (attributes.hasAttribute(llvm::Attribute::NoUndef)) require_defined(decoder, parts, what);
  return parts;
}

Parts apply_metadata(Decoder& decoder, Parts parts, const llvm::Instruction& instruction) {
  if (!instruction.hasMetadataOtherThanDebugLoc()) return parts;
  if (const llvm::MDNode* ranges = instruction.getMetadata(llvm::LLVMContext::MD_range)) {
    const llvm::ConstantRange range = llvm::getConstantRangeFromMetadata(*ranges);
    limit_to_range(decoder, parts, instruction.getType(), range.getLower().getLimitedValue(),
                   range.getUpper().getLimitedValue());
  }
  // By name, since LLVM 22 has no number for it.
  if (const llvm::MDNode* classes = instruction.getMetadata("nofpclass");
      classes != nullptr && classes->getNumOperands() == 1) {
    if (const auto* mask = llvm::mdconst::dyn_extract<llvm::ConstantInt>(classes->getOperand(0)))
      exclude_classes(decoder, parts, instruction.getType(), mask->getZExtValue());
  }
  if (instruction.hasMetadata(llvm::LLVMContext::MD_nonnull))
    limit_to_range(decoder, parts, instruction.getType(), 1, 0);
  if (instruction.hasMetadata(llvm::LLVMContext::MD_noundef))
    require_defined(decoder, parts, "a value marked noundef");
  return parts;
}

Parts decode_call(Decoder& decoder, const llvm::CallInst& call) {
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand()))
    return decode_assembly(decoder, call, *assembly);
  const llvm::Function* callee = call.getCalledFunction();
  Parts parts = callee != nullptr && callee->isIntrinsic() ? decode_intrinsic(decoder, call, *callee)
                                                           : decode_function_call(decoder, call);
  if (parts.empty()) return parts;
  parts =
      apply_attributes(decoder, parts, call.getType(), call.getRetAttributes(), "a result marked noundef");
  return apply_metadata(decoder, parts, call);
}

}  // namespace lanediff::reference
