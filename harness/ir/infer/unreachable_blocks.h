#pragma once

#include <llvm/IR/Dominators.h>

#include "solve/smt.h"

namespace lanediff {

// Proves that no input leads to a block, from the conditions of the branches that all ways to it take.
// Whatever is loaded, called or merged may be anything in its stated range.
class UnreachableBlocks {
 public:
  // False where it cannot tell within its budget.
  bool has(llvm::BasicBlock& block);

 private:
  solve::Smt smt_;
  u64 steps_left_ = 400'000;
  std::map<const llvm::Function*, llvm::DominatorTree> trees_;
};

}  // namespace lanediff
