#include "infer/buffer_calls.h"

#include <llvm/ADT/SetVector.h>

namespace lanediff {

std::optional<BufferCall> as_buffer_call(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const llvm::StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
  const bool loads = name.contains("buffer.load");
  if (!name.starts_with("llvm.amdgcn.") ||
      !(loads || name.contains("buffer.store") || name.contains("buffer.atomic")))
    return std::nullopt;
  const unsigned at = loads ? 0 : name.contains("cmpswap") ? 2 : 1;
  if (at >= call->arg_size()) return std::nullopt;
  return BufferCall{call->getArgOperand(at),
                    {call->arg_begin() + at + 1, call->arg_end()},
                    loads ? nullptr : call->getArgOperand(0)};
}

bool is_used_as_resource(const llvm::Value& value) {
  llvm::SetVector<const llvm::Value*> holders;
  holders.insert(&value);
  for (size_t i = 0; i != holders.size(); ++i) {
    for (const llvm::Use& use : holders[i]->uses()) {
      const llvm::User* user = use.getUser();
      if (const std::optional<BufferCall> call = as_buffer_call(*user); call && call->resource == use)
        return true;
      const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && use.getOperandNo() < callee->arg_size())
        holders.insert(callee->getArg(use.getOperandNo()));
      if (llvm::isa<llvm::CastInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(user))
        holders.insert(user);
    }
  }
  return false;
}

}  // namespace lanediff
