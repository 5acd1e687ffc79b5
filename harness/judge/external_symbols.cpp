#include "judge/external_symbols.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "code_object/source_name.h"
#include "judge/reference.h"
#include "support/error.h"
#include "toolchain/builds.h"

namespace lanediff {
namespace {

// Through the bodies of functions and the initialisers of variables.
const llvm::GlobalValue* first_undefined(const llvm::Constant& root, std::set<const llvm::Constant*>& seen) {
  if (!seen.insert(&root).second) return nullptr;
  const auto* function = llvm::dyn_cast<llvm::Function>(&root);
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&root);
      global != nullptr && global->isDeclaration()) {
    const bool is_built_in = global->getName().starts_with("llvm.") || is_library_symbol(global->getName()) ||
                             global->getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
    return is_built_in ? nullptr : global;
  }
  std::vector<const llvm::User*> users{&root};
  if (function != nullptr) {
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) users.push_back(&instruction);
  }
  for (const llvm::User* user : users) {
    for (const llvm::Value* operand : user->operand_values()) {
      const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (const llvm::GlobalValue* found = constant != nullptr ? first_undefined(*constant, seen) : nullptr)
        return found;
    }
  }
  return nullptr;
}

}  // namespace

void require_own_definitions(const CompiledCase& compiled_case, const std::string& symbol) {
  const auto is_relocatable = [&](const std::shared_ptr<const Build>& build) {
    const std::optional<Job> job = job_of(*build, compiled_case.request());
    return job && job->flags.is_relocatable();
  };
  if (std::ranges::none_of(compiled_case.settings().builds, is_relocatable)) return;
  const std::shared_ptr<const ReferenceModule> module = reference_module(compiled_case);
  const llvm::Function* kernel = module ? module->ir().getFunction(symbol) : nullptr;
  if (kernel == nullptr)
    throw Unsupported("it is built with -fgpu-rdc, and no IR says what it needs of other files");
  std::set<const llvm::Constant*> seen;
  if (const llvm::GlobalValue* missing = first_undefined(*kernel, seen)) {
    throw Unsupported(
        "it uses `{}`, which another file defines; name the linked programs or libraries as the builds",
        source_name(missing->getName().str()));
  }
}

}  // namespace lanediff
