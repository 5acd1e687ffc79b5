#include "infer/unreachable_blocks.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>

namespace lanediff {
namespace {

using llvm::Instruction;
using solve::Kind;
using solve::TermId;

constexpr unsigned kMostDepth = 12;
constexpr u64 kStepsPerQuestion = 3000;

std::optional<Kind> kind_of(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::Add: return Kind::Add;
    case Instruction::Sub: return Kind::Subtract;
    case Instruction::Mul: return Kind::Multiply;
    case Instruction::Shl: return Kind::ShiftLeft;
    case Instruction::LShr: return Kind::ShiftRight;
    case Instruction::AShr: return Kind::ShiftRightSigned;
    case Instruction::And: return Kind::And;
    case Instruction::Or: return Kind::Or;
    case Instruction::Xor: return Kind::Xor;
    case Instruction::UDiv: return Kind::Divide;
    case Instruction::SDiv: return Kind::DivideSigned;
    case Instruction::URem: return Kind::Remainder;
    case Instruction::SRem: return Kind::RemainderSigned;
    case Instruction::Trunc:
    case Instruction::ZExt: return Kind::Resize;
    case Instruction::SExt: return Kind::ExtendSigned;
    case Instruction::Select: return Kind::Select;
    default: return std::nullopt;
  }
}

bool is_plain_integer(const llvm::Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

struct Question {
  solve::Formula formula;
  std::vector<TermId> truths;
  std::vector<TermId> free;
  std::map<const llvm::Value*, TermId> terms;

  void require(const llvm::Value& value, u64 wanted) {
    const TermId term = term_of(value, 0);
    truths.push_back(formula.apply(Kind::Equal, 1, {term, formula.constant(wanted, formula[term].width)}));
  }

  TermId term_of(const llvm::Value& value, unsigned depth) {
    if (const auto known = terms.find(&value); known != terms.end()) return known->second;
    const unsigned width = value.getType()->getIntegerBitWidth();
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value))
      return formula.constant(constant->getZExtValue(), width);
    const auto* instruction = llvm::dyn_cast<Instruction>(&value);
    const bool is_open = instruction == nullptr || depth == kMostDepth ||
                         !llvm::all_of(instruction->operand_values(), is_plain_integer);
    const auto operand = [&](unsigned i) {
      return term_of(*instruction->getOperand(std::min(i, instruction->getNumOperands() - 1)), depth + 1);
    };
    TermId term = 0;
    if (const auto* comparison = is_open ? nullptr : llvm::dyn_cast<llvm::ICmpInst>(instruction)) {
      const llvm::CmpInst::Predicate predicate = comparison->getPredicate();
      const unsigned first = llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate) ? 1 : 0;
      const bool is_strict = comparison->isStrictPredicate();
      const Kind kind = comparison->isEquality()
                            ? (predicate == llvm::CmpInst::ICMP_EQ ? Kind::Equal : Kind::Unequal)
                        : comparison->isSigned() ? (is_strict ? Kind::LessSigned : Kind::AtMostSigned)
                                                 : (is_strict ? Kind::Less : Kind::AtMost);
      term = formula.apply(kind, 1, {operand(first), operand(1 - first)});
    } else if (const std::optional<Kind> kind = is_open ? std::nullopt : kind_of(*instruction)) {
      term = kind == Kind::Select ? formula.apply(*kind, width, {operand(0), operand(1), operand(2)})
                                  : formula.apply(*kind, width, {operand(0), operand(1)});
    } else {
      term = variable_for(value);
    }
    // Each use of undef may be another value.
    return llvm::isa<llvm::UndefValue>(value) ? term : terms[&value] = term;
  }

  TermId variable_for(const llvm::Value& value) {
    const unsigned width = value.getType()->getIntegerBitWidth();
    const TermId term =
        free.emplace_back(formula.add({.kind = Kind::Variable, .width = static_cast<u8>(width)}));
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
    if (const std::optional<llvm::ConstantRange> range = call != nullptr ? call->getRange() : std::nullopt)
      truths.push_back(formula.apply(
          Kind::AtMost, 1, {term, formula.constant(range->getUnsignedMax().getZExtValue(), width)}));
    return term;
  }
};

}  // namespace

bool UnreachableBlocks::has(llvm::BasicBlock& block) {
  const llvm::DominatorTree& tree = trees_.try_emplace(block.getParent(), *block.getParent()).first->second;
  Question question;
  for (const llvm::DomTreeNode* node = tree.getNode(&block); node != nullptr; node = node->getIDom()) {
    const llvm::BasicBlock* from = node->getBlock()->getSinglePredecessor();
    const Instruction* branch = from != nullptr ? from->getTerminator() : nullptr;
    if (const auto* choice = llvm::dyn_cast_or_null<llvm::SwitchInst>(branch)) {
      for (const auto& one : choice->cases()) {
        if (one.getCaseSuccessor() == node->getBlock() && is_plain_integer(one.getCaseValue()))
          question.require(*choice->getCondition(), one.getCaseValue()->getZExtValue());
      }
    } else if (branch != nullptr && std::string_view(branch->getOpcodeName()) == "br" &&
               branch->getNumSuccessors() == 2) {
      question.require(*branch->getOperand(0), branch->getSuccessor(0) == node->getBlock() ? 1 : 0);
    }
  }
  if (question.free.empty() || steps_left_ < kStepsPerQuestion) return false;
  const solve::Smt::Answer answer =
      smt_.solve(question.formula, question.truths, question.free, steps_left_ / 4);
  steps_left_ -= std::min(steps_left_, answer.steps + kStepsPerQuestion);
  return answer.is_impossible;
}

}  // namespace lanediff
