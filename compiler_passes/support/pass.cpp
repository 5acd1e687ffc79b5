#include "compiler_passes/support/pass.h"

#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>

#include "compiler_passes/support/report.h"

namespace lanediff::gcn {
namespace {

std::map<StringRef, KnownPass>& known_passes() {
  static std::map<StringRef, KnownPass> passes;
  return passes;
}

}  // namespace

const KnownPass* find_pass(StringRef name) {
  const auto found = known_passes().find(name);
  return found == known_passes().end() ? nullptr : &found->second;
}

void register_pass(const PassDescription& description, const char& id, PassInfo::NormalCtor_t create) {
  const auto* info = new PassInfo(description.name, description.name, &id, create, false, false);
  PassRegistry::getPassRegistry()->registerPass(*info, true);
  known_passes()[description.name] = {description, info};
}

void RewritePass::getAnalysisUsage(AnalysisUsage& usage) const {
  usage.setPreservesCFG();
  if (description_.needs_intervals) {
    usage.addRequired<LiveIntervalsWrapperPass>();
    usage.setPreservesAll();
  }
  MachineFunctionPass::getAnalysisUsage(usage);
}

bool RewritePass::runOnMachineFunction(MachineFunction& function) {
  if (description_.needs_selection_dag && function.getProperties().hasSelected()) return false;
  const Code code(function,
                  description_.needs_intervals ? &getAnalysis<LiveIntervalsWrapperPass>().getLIS() : nullptr);
  if (description_.is_bookkeeping) return rewrite_(code) != 0;
  if (skipFunction(function.getFunction())) return false;
  // A pass may tidy the code without firing.
  run_and_report(description_.name, code, rewrite_);
  return true;
}

}  // namespace lanediff::gcn
