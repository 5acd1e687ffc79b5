// Adds the passes to a stock llc or clang, through TargetPassConfig.

#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "compiler_passes/support/plan.h"

namespace lanediff::gcn {
namespace {

// A plugin can only insert after a pass. So the first of a group takes the place of LLVM's, and each of the
// rest, LLVM's included, follows the one before it.
void add_passes(TargetMachine& machine, PassManagerBase& /*manager*/, TargetPassConfig* config) {
  if (!machine.getTargetTriple().isAMDGCN()) return;
  for (const auto& [neighbour, group] : make_plan(machine.getOptLevel())) {
    for (size_t i = 1; i < group.size(); ++i) {
      if (group[i]->getPassArgument() == neighbour)
        config->substitutePass(group[i]->getTypeInfo(), group.front()->getTypeInfo());
      config->insertPass(group[i - 1]->getTypeInfo(), group[i]->getTypeInfo());
    }
  }
}

const RegisterTargetPassConfigCallback callback(add_passes);

}  // namespace
}  // namespace lanediff::gcn
