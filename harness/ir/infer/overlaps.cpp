#include "infer/overlaps.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "infer/flow.h"
#include "infer/parameters.h"
#include "reference/reference.h"

namespace lanediff {
namespace {

constexpr std::array kAliasingPromises{"alias.scope",     "noalias",          "invariant.load",
                                       "invariant.group", "amdgpu.noclobber", "llvm.access.group"};

bool is_beside_global(const llvm::Value& value) {
  return value.getType()->isPointerTy() &&
         value.getType()->getPointerAddressSpace() > llvm::AMDGPUAS::GLOBAL_ADDRESS;
}

struct Uses {
  // Something may let a compiler assume that nothing else points there.
  bool is_exclusive = false;
  bool is_stored = false;
  // It is indexed by something other than a struct or an array, so its structs may start anywhere.
  bool is_displaced = false;
  // Its accesses' `!tbaa` and `!tbaa.struct`.
  std::set<const llvm::MDNode*> tags;
};

// A tag has the type of the whole, that of the field, and the field's offset.
bool may_share_start(bool are_aligned, const llvm::MDNode* one, const llvm::MDNode* other) {
  const auto is_tag = [](const llvm::MDNode* node) {
    return node->getNumOperands() >= 3 && llvm::isa<llvm::MDNode>(node->getOperand(0));
  };
  const auto is_char = [&](const llvm::MDNode* node) {
    const auto* type = is_tag(node) ? llvm::dyn_cast<llvm::MDNode>(node->getOperand(0)) : nullptr;
    return type != nullptr && type->getNumOperands() != 0 && type->getOperand(0).equalsStr("omnipotent char");
  };
  if (one == other || is_char(one) || is_char(other)) return true;
  if (!is_tag(one) || !is_tag(other)) return false;
  const auto is_scalar = [](const llvm::MDNode* tag) { return tag->getOperand(0) == tag->getOperand(1); };
  return (are_aligned && one->getOperand(0) == other->getOperand(0)) ||
         (one->getOperand(1) == other->getOperand(1) && (is_scalar(one) || is_scalar(other)));
}

bool may_overlap(const Uses& one, const Uses& other) {
  return !one.is_exclusive && !other.is_exclusive && (one.is_stored || other.is_stored) &&
         std::ranges::all_of(one.tags, [&](const llvm::MDNode* tag) {
           return std::ranges::all_of(
               other.tags, std::bind_front(may_share_start, !one.is_displaced && !other.is_displaced, tag));
         });
}

// Each with whether it is stored to.
llvm::SmallVector<std::pair<const llvm::Value*, bool>, 2> pointers_accessed(
    const llvm::Instruction& instruction) {
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction))
    return {{copy->getRawDest(), true}, {copy->getRawSource(), false}};
  if (llvm::isa<llvm::MemSetInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return {{instruction.getOperand(0), true}};
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction))
    return {{pointer, llvm::isa<llvm::StoreInst>(instruction)}};
  return {};
}

std::map<InputId, Uses> uses_of_memory(Flow& flow) {
  std::map<InputId, Uses> uses;
  const auto for_memory = [&](const llvm::Value& pointer, auto note) {
    const Facts facts = flow.of(pointer);
    for (const unsigned memory : facts.memories.set_bits()) note(uses[memory]);
  };
  const auto exclude = [&](const llvm::Value& pointer) {
    for_memory(pointer, [](Uses& of) { of.is_exclusive = true; });
  };
  for (const llvm::Function* function : flow.functions()) {
    for (const llvm::Argument& argument : function->args()) {
      if (argument.hasNoAliasAttr() || is_beside_global(argument)) exclude(argument);
    }
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      const auto accessed = pointers_accessed(instruction);
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && accessed.empty() &&
          (call->getCalledFunction() == nullptr || call->getCalledFunction()->isDeclaration())) {
        for (const llvm::Value* argument : call->args()) exclude(*argument);
      }
      if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
          element != nullptr && !element->getSourceElementType()->isAggregateType())
        for_memory(*element, [](Uses& of) { of.is_displaced = true; });
      const auto has = [&](const char* kind) { return instruction.hasMetadata(kind); };
      for (const auto& [pointer, is_stored] : accessed) {
        if (std::ranges::any_of(kAliasingPromises, has) || is_beside_global(*pointer)) exclude(*pointer);
        for_memory(*pointer, [&](Uses& of) {
          of.is_stored |= is_stored;
          for (const unsigned kind : {llvm::LLVMContext::MD_tbaa, llvm::LLVMContext::MD_tbaa_struct}) {
            if (const llvm::MDNode* tag = instruction.getMetadata(kind)) of.tags.insert(tag);
          }
        });
      }
    }
  }
  return uses;
}

}  // namespace

std::vector<std::pair<size_t, size_t>> parameters_that_may_overlap(const ReferenceModule& module,
                                                                   const std::string& kernel) {
  if (!defines(module, kernel)) return {};
  const llvm::Function& function = *module.ir().getFunction(kernel);
  Profile profile;
  read_parameters(function, function, profile);
  Flow flow(function, profile);
  const std::map<InputId, Uses> uses = uses_of_memory(flow);
  const auto uses_of = [&](size_t index) -> const Uses* {
    const Parameter& parameter = profile.parameters[index];
    if (parameter.kind != Argument::Kind::Pointer) return nullptr;
    const std::optional<InputId> memory = profile.inputs[parameter.inputs.front()].pointee;
    return memory && uses.contains(*memory) ? &uses.at(*memory) : nullptr;
  };
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t second = 0; second < profile.parameters.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const Uses* one = uses_of(first);
      const Uses* other = uses_of(second);
      if (one != nullptr && other != nullptr && may_overlap(*one, *other)) pairs.emplace_back(first, second);
    }
  }
  return pairs;
}

}  // namespace lanediff
