// Intrinsics that concern one lane.

#include "reference/decode/decoder.h"
#include "reference/machine/operations/control.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

using End = ReferenceRun::End;

// They change no value.
constexpr auto kIgnored = std::to_array<std::string_view>({"donothing",
                                                           "sideeffect",
                                                           "experimental.noalias.scope.decl",
                                                           "invariant.end",
                                                           "prefetch",
                                                           "fake.use",
                                                           "pseudoprobe",
                                                           "var.annotation",
                                                           "amdgcn.s.sleep",
                                                           "amdgcn.s.sleep.var",
                                                           "amdgcn.s.prefetch.data",
                                                           "amdgcn.s.buffer.prefetch.data",
                                                           "amdgcn.s.nop",
                                                           "amdgcn.s.setprio",
                                                           "amdgcn.sched.barrier",
                                                           "amdgcn.sched.group.barrier",
                                                           "amdgcn.iglp.opt",
                                                           "amdgcn.s.dcache.inv",
                                                           "amdgcn.s.dcache.inv.vol",
                                                           "amdgcn.s.dcache.wb",
                                                           "amdgcn.s.dcache.wb.vol",
                                                           "amdgcn.buffer.wbinvl1",
                                                           "amdgcn.buffer.wbinvl1.vol",
                                                           "amdgcn.s.incperflevel",
                                                           "amdgcn.s.decperflevel",
                                                           "amdgcn.unreachable"});

// They give their first argument.
constexpr auto kIdentities = std::to_array<std::string_view>(
    {"expect", "expect.with.probability", "launder.invariant.group", "strip.invariant.group", "annotation",
     "ptr.annotation", "arithmetic.fence", "amdgcn.wwm", "amdgcn.strict.wwm", "amdgcn.softwqm"});

const NamedRule* find_rule(std::string_view name) {
  for (const std::span<const NamedRule> table :
       {integer_intrinsics(), float_intrinsics(), amdgpu_float_intrinsics()}) {
    if (const auto found = std::ranges::find(table, name, &NamedRule::name); found != table.end())
      return &*found;
  }
  return nullptr;
}

Parts decode_rule(Decoder& decoder, const llvm::CallInst& call, const NamedRule& rule) {
  llvm::Type* type = call.getType();
  llvm::Type* first_member = type->isStructTy() ? type->getStructElementType(0) : type;
  if (is_wide(first_member) || is_wide(call.getArgOperand(0)->getType())) return decode_wide(decoder, call);
  const unsigned count = element_count(first_member);
  Parts result;
  for (const Field& field : decoder.fields(&call)) {
    const size_t element = result.size() % count;
    Op op = decoder.op_for(call, field, decoder.fields(call.getArgOperand(0))[0]);
    op.flags |= rule.flags;
    op.immediate = type->isStructTy() ? result.size() / count : element;
    for (const llvm::Value* argument : call.args()) {
      const Parts parts = decoder.parts(argument);
      append(op.inputs, parts.size() == count ? Parts{parts[element]} : parts);
    }
    if (rule.name.ends_with("ldexp") || rule.name == "powi") {
      const u16 width = decoder.fields(call.getArgOperand(1))[0].width;
      if (width > 32) stop_unknown("an exponent of more than 32 bits");
      op.inputs[1] = decoder.resize(op.inputs[1], width, 32, true);
    }
    result.push_back(decoder.apply(rule.rule, op));
  }
  return result;
}

std::optional<Parts> decode_reduction(Decoder& decoder, const llvm::CallInst& call, std::string_view name) {
  if (is_wide(call.getType())) return std::nullopt;
  const Field& field = decoder.fields(&call)[0];
  Op op = decoder.op_for(call, field, field);
  if (!choose_combination(op, name)) return std::nullopt;
  Parts parts;
  for (const llvm::Value* argument : call.args()) append(parts, decoder.parts(argument));
  for (size_t i = 1; i < parts.size(); ++i) {
    op.inputs = {parts[i - 1], parts[i]};
    parts[i] = decoder.emit(op);
  }
  return Parts{parts.back()};
}

}  // namespace

bool choose_combination(Op& op, std::string_view name) {
  static const std::map<std::string_view, Integer> kIntegers{{"add", Integer::Add},
                                                             {"mul", Integer::Multiply},
                                                             {"and", Integer::And},
                                                             {"or", Integer::Or},
                                                             {"xor", Integer::Xor}};
  static const std::map<std::string_view, std::string_view> kOtherNames{
      {"max", "smax"},    {"min", "smin"},         {"fmax", "maxnum"},
      {"fmin", "minnum"}, {"fmaximum", "maximum"}, {"fminimum", "minimum"}};
  if (kIntegers.contains(name)) {
    choose_integer_operation(op, kIntegers.at(name));
    return true;
  }
  const NamedRule* named = find_rule(kOtherNames.contains(name) ? kOtherNames.at(name) : name);
  op.run = run_rule;
  op.rule = name == "fadd"     ? float_rule<kSum>
            : name == "fmul"   ? float_rule<kProduct>
            : named != nullptr ? named->rule
                               : nullptr;
  return op.rule != nullptr;
}

std::optional<Parts> decode_generic_intrinsic(Decoder& decoder, const llvm::CallInst& call,
                                              std::string_view name) {
  constexpr std::string_view kReduction = "vector.reduce.";
  if (const NamedRule* rule = find_rule(name)) return decode_rule(decoder, call, *rule);
  if (name.starts_with(kReduction)) return decode_reduction(decoder, call, name.substr(kReduction.size()));
  if (std::ranges::count(kIgnored, name) != 0) return Parts{};
  if (std::ranges::count(kIdentities, name) != 0) return decoder.parts(call.getArgOperand(0));
  if (name == "assume")
    return decoder.emit({.run = run_assume, .inputs = {decoder.scalar(call.getArgOperand(0))}}, 0);
  if (name == "trap" || name == "ubsantrap") throw Stop{End::Trapped, "the kernel traps"};
  if (name == "invariant.start") return Parts{decoder.number(0)};
  // Source that asks this must mean the same either way.
  if (name == "is.constant")
    return Parts{decoder.number(llvm::isa<llvm::ConstantData>(call.getArgOperand(0)))};
  if (name == "objectsize") {
    const bool wants_least = llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->isOne();
    const u64 all = low_bits(decoder.fields(&call)[0].width);
    return Parts{decoder.constant(Scalar::partly(wants_least ? 0 : all, all, kUnsettled))};
  }
  return std::nullopt;
}

}  // namespace lanediff::reference
