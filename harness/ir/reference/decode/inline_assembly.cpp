#include "reference/decode/inline_assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <utility>

#include "reference/decode/assembly_rows.h"
#include "support/bytes.h"

namespace lanediff::reference {
namespace {

using llvm::StringRef;
using llvm::Value;

// Thrown for whatever is not understood.
struct Opaque {};

void require(bool is_understood) {
  if (!is_understood) throw Opaque{};
}

class Lowering {
 public:
  explicit Lowering(llvm::CallInst& call)
      : call_(call), assembly_(*llvm::cast<llvm::InlineAsm>(call.getCalledOperand())), builder_(&call) {}

  // Returns false, and leaves the call alone, if there was no instruction.
  bool run() {
    read_constraints();
    bool has_any = false;
    for (StringRef line : llvm::split(assembly_.getAsmString(), '\n')) {
      line = line.split(';').first.split("//").first.trim();
      if (line.empty()) continue;
      if (!std::exchange(has_any, true)) order_memory();
      lower(line);
    }
    if (!has_any) return false;
    Value* result = call_.getType()->isVoidTy() ? nullptr : llvm::PoisonValue::get(call_.getType());
    for (unsigned i = 0; i < operands_.size() && operands_[i].type != nullptr; ++i) {
      Value* one = operands_[i].value != nullptr ? as(operands_[i].value, operands_[i].type)
                                                 : anything(operands_[i].type);
      result = call_.getType()->isStructTy() ? builder_.CreateInsertValue(result, one, i) : one;
    }
    if (result != nullptr) call_.replaceAllUsesWith(result);
    call_.eraseFromParent();
    return true;
  }

 private:
  struct Operand {
    Value* value = nullptr;
    // Of an output.
    llvm::Type* type = nullptr;
    bool is_scalar = false;
    // No input but its own shares its register.
    bool is_private = false;
    // An input that becomes text.
    bool is_immediate = false;
    // An input that is in an output's register.
    std::optional<unsigned> tied_to;
  };

  bool clobbers(StringRef name) const {
    return assembly_.getConstraintString().contains("~{" + name.str() + "}");
  }

  void read_constraints() {
    require(!assembly_.getConstraintString().contains("exec"));
    unsigned next_argument = 0;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : assembly_.ParseConstraints()) {
      if (constraint.Type == llvm::InlineAsm::isClobber) continue;
      require(!constraint.isIndirect && constraint.Codes.size() == 1);
      const StringRef code = StringRef(constraint.Codes[0]).ltrim('{');
      Operand operand{.is_scalar = !code.starts_with("v") && !code.starts_with("a"),
                      .is_private = constraint.isEarlyClobber,
                      .is_immediate = !llvm::is_contained({'v', 'a', 's'}, code.front())};
      require(!code.starts_with("vcc") && !code.starts_with("m0") && !code.starts_with("scc") && code != "r");
      if (constraint.Type == llvm::InlineAsm::isOutput) {
        operand.type = call_.getType()->isStructTy() ? call_.getType()->getStructElementType(operands_.size())
                                                     : call_.getType();
      } else if (unsigned output = 0; !code.getAsInteger(10, output)) {
        operands_.at(output).value =
            uniform_if(operands_[output].is_scalar, call_.getArgOperand(next_argument++));
        operand.tied_to = output;
      } else {
        operand.value = uniform_if(operand.is_scalar, call_.getArgOperand(next_argument++));
      }
      operands_.push_back(operand);
    }
  }

  Value* call_assembly(llvm::Type* result, StringRef constraints, llvm::ArrayRef<Value*> inputs) {
    auto* type =
        llvm::FunctionType::get(result, inputs.empty() ? llvm::ArrayRef<llvm::Type*>() : result, false);
    return builder_.CreateCall(llvm::InlineAsm::get(type, "", constraints, true), inputs);
  }

  // Assembly with no instruction already means these two things.
  Value* uniform_if(bool is_scalar, Value* value) {
    return is_scalar && !llvm::isa<llvm::Constant>(value) ? call_assembly(value->getType(), "=s,0", value)
                                                          : value;
  }
  void order_memory() {
    if (clobbers("memory")) call_assembly(builder_.getVoidTy(), "~{memory}", {});
  }

  Value* anything(llvm::Type* type) { return call_assembly(type, "=v", {}); }

  llvm::Type* type_named(char letter) {
    switch (letter) {
      case 'w': return builder_.getInt32Ty();
      case 'q': return builder_.getInt64Ty();
      case 'h': return builder_.getHalfTy();
      case 'f': return builder_.getFloatTy();
      case 'd': return builder_.getDoubleTy();
      default: return llvm::FixedVectorType::get(builder_.getHalfTy(), 2);
    }
  }

  // A value of 16 bits leaves the rest of its register open.
  Value* as(Value* value, llvm::Type* type) {
    const unsigned from = value->getType()->getPrimitiveSizeInBits();
    const unsigned to = type->getPrimitiveSizeInBits();
    require(from >= 16 && to >= 16 && (from == to || from + to == 48));
    if (from == to) return builder_.CreateBitCast(value, type);
    value = builder_.CreateZExtOrTrunc(builder_.CreateBitCast(value, builder_.getIntNTy(from)),
                                       builder_.getIntNTy(to));
    if (from < to) value = builder_.CreateOr(value, builder_.CreateShl(anything(value->getType()), from));
    return builder_.CreateBitCast(value, type);
  }

  Operand* operand_named(StringRef word) {
    unsigned number = 0;
    if (!word.consume_front("$")) return nullptr;
    require(!word.trim("{}").getAsInteger(10, number) && number < operands_.size());
    return &operands_[operands_[number].tied_to.value_or(number)];
  }

  Value* literal(StringRef word, llvm::Type* type) {
    i64 whole = 0;
    double real = 0;
    const bool is_word = type->getPrimitiveSizeInBits() == 32 && !type->isVectorTy();
    if (!word.getAsInteger(0, whole)) {
      require(is_word || (type->isIntegerTy() && whole >= -16 && whole <= 64) || whole == 0);
      return as(
          builder_.getIntN(type->getPrimitiveSizeInBits(), whole & low_bits(type->getPrimitiveSizeInBits())),
          type);
    }
    require(is_word && !word.getAsDouble(real));
    return as(llvm::ConstantFP::get(builder_.getFloatTy(), static_cast<float>(real)), type);
  }

  Value* source(StringRef word, llvm::Type* type, bool is_scalar) {
    if (const Operand* named = operand_named(word.trim("-|")); named != nullptr && named->is_immediate) {
      const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(named->value);
      require(word.starts_with("$") && number != nullptr && number->getBitWidth() <= 64);
      return literal(std::to_string(number->getSExtValue()), type);
    }
    if (type->isFloatingPointTy() && word.contains('$') && word.consume_front("-"))
      return builder_.CreateFNeg(source(word, type, is_scalar));
    if (type->isFloatingPointTy() && word.consume_front("|") && word.consume_back("|"))
      return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, source(word, type, is_scalar));
    const Operand* operand = operand_named(word);
    if (operand == nullptr) return literal(word, type);
    // A build may have given an input the register that has just been written.
    require(operand->value != nullptr && (operand->type != nullptr || !may_have_lost_inputs_) &&
            (operand->is_scalar || !is_scalar));
    return as(operand->value, type);
  }

  void lower(StringRef line) {
    auto [mnemonic, rest] = llvm::getToken(line);
    if (mnemonic.starts_with("s_wait")) {
      builder_.CreateIntrinsic(llvm::Intrinsic::amdgcn_s_waitcnt, {}, {builder_.getInt32(0)});
    } else if (mnemonic == "s_barrier") {
      require(assembly_.hasSideEffects() && clobbers("memory"));
      builder_.CreateIntrinsic(llvm::Intrinsic::amdgcn_s_barrier, llvm::ArrayRef<Value*>());
    } else if (!llvm::is_contained({"s_nop", "v_nop", "s_sleep", "s_setprio"}, mnemonic)) {
      if (!mnemonic.consume_back("_e32")) mnemonic.consume_back("_e64");
      lower_arithmetic(mnemonic, rest);
    }
  }

  void lower_arithmetic(StringRef mnemonic, StringRef list) {
    llvm::SmallVector<StringRef> words;
    list.split(words, ',');
    if (mnemonic == "v_fmac_f32") {
      mnemonic = "v_fma_f32";
      words.push_back(words.front());
    }
    const AssemblyRow* row = find_assembly_row(mnemonic);
    const bool is_scalar = mnemonic.starts_with("s_");
    require(row != nullptr && words.size() == row->types.size() && (!row->writes_scc || clobbers("scc")));
    llvm::SmallVector<Value*> sources;
    for (size_t i = 1; i < words.size(); ++i)
      sources.push_back(source(words[i].trim(), type_named(row->types[i]), is_scalar));
    Operand* result = operand_named(words[0].trim());
    require(result != nullptr && result->type != nullptr &&
            result->is_scalar == (is_scalar || mnemonic == "v_readfirstlane_b32"));
    result->value = row->build(builder_, sources);
    may_have_lost_inputs_ |= !result->is_private;
  }

  llvm::CallInst& call_;
  const llvm::InlineAsm& assembly_;
  llvm::IRBuilder<> builder_;
  // The outputs come first.
  std::vector<Operand> operands_;
  bool may_have_lost_inputs_ = false;
};

bool is_lowered(llvm::CallInst& call) try { return Lowering(call).run(); } catch (const Opaque&) {
  return false;
}

}  // namespace

void lower_inline_assembly(llvm::Module& module) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call != nullptr && call->isInlineAsm())
        calls.push_back(call);
    }
  }
  for (llvm::CallInst* call : calls) {
    const llvm::Instruction* before = call->getPrevNode();
    if (is_lowered(*call)) continue;
    while (call->getPrevNode() != before) call->getPrevNode()->eraseFromParent();
  }
}

}  // namespace lanediff::reference
