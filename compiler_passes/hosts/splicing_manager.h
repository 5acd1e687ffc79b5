#pragma once

#include <llvm/IR/LegacyPassManager.h>

#include "compiler_passes/support/plan.h"

namespace lanediff::gcn {

// Hands LLVM's pipeline on to a real pass manager, with our passes spliced in beside their neighbours.
class SplicingManager final : public legacy::PassManagerBase {
 public:
  // Make it before the pipeline is built, since that reads -start-before and the like.
  SplicingManager(legacy::PassManagerBase& real, Plan plan);

  void add(Pass* pass) override;

 private:
  void move_limit_to_neighbour(StringRef edge, StringRef side);

  legacy::PassManagerBase& real_;
  Plan plan_;
};

}  // namespace lanediff::gcn
