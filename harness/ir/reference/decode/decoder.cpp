#include "reference/decode/decoder.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "reference/machine/operations/control.h"
#include "reference/machine/operations/float_lanes.h"
#include "reference/machine/operations/rules.h"
#include "reference/reached_functions.h"

namespace lanediff::reference {
namespace {

constexpr u32 kFast = kNoNans | kNoInfinities | kNoSignedZeros | kContracts | kReassociates | kRough;

bool flushes(const llvm::Function& function, Format format) {
  // bfloat arithmetic is done in float.
  const bool is_float = format == Format::Float || format == Format::BFloat;
  const llvm::DenormalMode mode =
      function.getDenormalMode(is_float ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble());
  return mode != llvm::DenormalMode::getIEEE() && mode != llvm::DenormalMode::getDynamic();
}

u32 flags_of_attributes(const llvm::Function& function) {
  const auto says = [&](const char* name) {
    return function.getFnAttribute(name).getValueAsString() == "true";
  };
  return (says("unsafe-fp-math") ? kNoSignedZeros | kContracts | kReassociates | kRough : 0) |
         (says("no-nans-fp-math") ? kNoNans : 0U) | (says("no-infs-fp-math") ? kNoInfinities : 0U) |
         (says("no-signed-zeros-fp-math") ? kNoSignedZeros : 0U) |
         (says("approx-func-fp-math") ? kRough : 0U);
}

u32 flags_of(const llvm::FPMathOperator& math) {
  return (math.hasNoNaNs() ? kNoNans : 0U) | (math.hasNoInfs() ? kNoInfinities : 0U) |
         (math.hasNoSignedZeros() ? kNoSignedZeros : 0U) | (math.hasAllowContract() ? kContracts : 0U) |
         (math.hasAllowReassoc() ? kReassociates | kContracts : 0U) |
         (math.hasAllowReciprocal() || math.hasApproxFunc() || math.getFPAccuracy() != 0 ? kRough : 0U);
}

bool widens_half(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::FPExtInst>(instruction) &&
         instruction.getOperand(0)->getType()->getScalarType()->isHalfTy();
}

// No sum takes it, so it is no part of a dot product.
bool is_lone_product(const llvm::Instruction& instruction) {
  return instruction.getOpcode() == llvm::Instruction::FMul &&
         llvm::all_of(instruction.users(), [](const llvm::User* user) {
           const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
           return llvm::isa<llvm::FPTruncInst, llvm::FPToUIInst, llvm::FPToSIInst, llvm::FCmpInst>(user) ||
                  (store != nullptr && space_of(store->getPointerOperandType()) == Space::Global);
         });
}

}  // namespace

ModuleTables::ModuleTables(const llvm::Module& module, const FloatFreedom& float_freedom)
    : layout(module), freedom(float_freedom) {
  std::set<const llvm::Function*> wideners;
  for (const llvm::Function& function : module) {
    if (freedom.selects_dots && llvm::any_of(llvm::instructions(function), widens_half))
      wideners.insert(&function);
  }
  for (const llvm::Function& function : module) {
    if (!wideners.empty() && (function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ||
                              function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)) {
      std::set<const llvm::Function*> reached = reached_functions(function);
      if (std::ranges::any_of(reached, [&](const llvm::Function* one) { return wideners.contains(one); }))
        may_form_dots.merge(reached);
    }
    if (function.getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL) continue;
    for (const Format format : {Format::Half, Format::BFloat, Format::Float, Format::Double}) {
      if (flushes(function, format)) flushed_by_kernels.insert(format);
    }
  }
}

Parts Decoder::parts(const llvm::Value* value) {
  if (const auto found = locals.find(value); found != locals.end()) return found->second;
  if (const auto found = kept.find(value); found != kept.end()) return found->second;
  const auto* known = llvm::dyn_cast<llvm::Constant>(value);
  if (known == nullptr) stop_unknown("a value of type " + text_of(value->getType()));
  std::vector<Scalar> scalars;
  layout.evaluate(*known, scalars);
  Parts result;
  for (const Scalar& one : scalars) result.push_back(constant(one));
  return result;
}

Operand Decoder::scalar(const llvm::Value* value) {
  const Parts all = parts(value);
  if (all.size() != 1) stop_unknown("this use of the type " + text_of(value->getType()));
  return all[0];
}

Operand Decoder::constant(const Scalar& scalar) {
  const auto [place, is_new] = tables.constants.try_emplace({scalar.bits, scalar.unknown, scalar.doubts});
  if (is_new) place->second.fill(scalar, kAllBits);
  return {.constant = &place->second};
}

Parts Decoder::emit(Op op, size_t results) {
  op.site = site;
  op.result = next_local;
  function.ops.push_back(std::move(op));
  Parts slots(results);
  for (Operand& slot : slots) slot.slot = next_local++;
  function.local_slots = std::max<u32>(function.local_slots, next_local);
  return slots;
}

Operand Decoder::apply(Rule rule, Op op) {
  if (op.inputs.size() > kMaxRuleInputs) stop_unknown("this form of the intrinsic");
  op.rule = rule;
  op.run = float_run_for(op);
  if (op.run == nullptr) op.run = run_rule;
  return emit(std::move(op));
}

void Decoder::emit_stop(ReferenceRun::End end, std::string message) {
  emit({.run = run_stop, .immediate = static_cast<u64>(end), .text = text(std::move(message))}, 0);
}

Operand Decoder::integer(Integer operation, u16 width, Operand a, Operand b, u32 flags) {
  const bool compares = operation >= Integer::Equal && operation <= Integer::AtMostSigned;
  Op op{.inputs = {a, b}, .flags = flags, .width = compares ? u16{1} : width, .input_width = width};
  choose_integer_operation(op, operation);
  return emit(std::move(op));
}

Operand Decoder::resize(Operand value, u16 from, u16 to, bool is_signed, u32 flags) {
  if (from == to) return value;
  Op op{.inputs = {value, number(0)}, .flags = flags, .width = to, .input_width = from};
  choose_integer_operation(op, is_signed ? Integer::ExtendSigned : Integer::Resize);
  return emit(std::move(op));
}

Operand Decoder::select(Operand condition, Operand yes, Operand no, const Field& field, u32 flags) {
  return emit({.run = run_select,
               .rule = select_rule,
               .inputs = {condition, yes, no},
               .flags = flags,
               .width = field.width,
               .format = field.format});
}

Parts Decoder::repack(const Parts& parts, const Fields& from, const Fields& to) {
  Parts result;
  size_t source = 0;
  u16 used = 0;
  for (const Field& field : to) {
    Operand whole = number(0);
    for (u16 filled = 0; filled < field.width && source < from.size();) {
      const u16 width = from[source].width;
      const u16 taken = std::min(width - used, field.width - filled);
      Operand piece = parts[source];
      if (used != 0) piece = integer(Integer::ShiftRight, width, piece, number(used));
      piece = resize(piece, width, field.width);
      if (filled != 0) piece = integer(Integer::ShiftLeft, field.width, piece, number(filled));
      whole = filled == 0 ? piece : integer(Integer::Or, field.width, whole, piece);
      filled += taken;
      used += taken;
      if (used == width) {
        ++source;
        used = 0;
      }
    }
    result.push_back(whole);
  }
  return result;
}

Op Decoder::op_for(const llvm::Instruction& instruction, const Field& result, const Field& input) const {
  Op op{.width = result.width,
        .input_width = input.width,
        .format = result.format,
        .input_format = input.format};
  if (result.format == Format::None && input.format == Format::None) return op;
  const FloatFreedom& freedom = tables.freedom;
  op.flags = flags_of_attributes(ir) | (freedom.is_fast ? kFast : 0) | (freedom.contracts ? kContracts : 0U);
  if (const auto* math = llvm::dyn_cast<llvm::FPMathOperator>(&instruction)) op.flags |= flags_of(*math);
  if (tables.may_form_dots.contains(&ir) && op.has(kContracts) && result.format == Format::Float &&
      !is_lone_product(instruction))
    op.flags |= kMayBeDot;
  const bool is_kernel = ir.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
  const auto is_flushed = [&](Format format) {
    return format != Format::None && (freedom.flushes_denormals || flushes(ir, format) ||
                                      (!is_kernel && tables.flushed_by_kernels.contains(format)));
  };
  op.flags |=
      (is_flushed(input.format) ? kFlushesInputs : 0U) | (is_flushed(result.format) ? kFlushesResult : 0U);
  return op;
}

Parts Decoder::new_kept(size_t count) {
  Parts slots(count);
  for (Operand& slot : slots) slot.slot = -static_cast<Slot>(++function.kept_slots);
  return slots;
}

void Decoder::keep(const Parts& to, const Parts& from) {
  for (size_t i = 0; i < to.size(); ++i)
    function.ops.push_back({.run = run_keep, .inputs = {from[i]}, .result = to[i].slot, .site = site});
}

}  // namespace lanediff::reference
