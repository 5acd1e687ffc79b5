#include "reference/reached_functions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace lanediff {

std::set<const llvm::Function*> reached_functions(
    const llvm::Function& kernel, const std::function<bool(const llvm::Function&)>& is_opaque) {
  std::set<const llvm::Function*> reached{&kernel};
  std::vector<const llvm::Function*> pending{&kernel};
  const auto reach = [&](const llvm::Function& function) {
    if (reached.insert(&function).second && !(is_opaque && is_opaque(function))) pending.push_back(&function);
  };
  bool has_indirect_call = false;
  while (!pending.empty()) {
    const llvm::Function& caller = *pending.back();
    pending.pop_back();
    for (const llvm::Instruction& instruction : llvm::instructions(caller)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || call->isInlineAsm()) continue;
      if (const auto* callee =
              llvm::dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCastsAndAliases())) {
        reach(*callee);
      } else if (!std::exchange(has_indirect_call, true)) {
        for (const llvm::Function& function : *kernel.getParent()) {
          if (function.hasAddressTaken()) reach(function);
        }
      }
    }
  }
  return reached;
}

}  // namespace lanediff
