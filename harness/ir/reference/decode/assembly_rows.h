#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanediff::reference {

// What one instruction means in IR.
struct AssemblyRow {
  // A letter for the result and each source: w and q for integers of 32 and 64 bits, h, f and d for floats,
  // and H for two halves.
  llvm::StringRef types;
  llvm::Value* (*build)(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> sources);
  bool writes_scc = false;
};

// By its mnemonic, without an encoding's suffix.
const AssemblyRow* find_assembly_row(llvm::StringRef mnemonic);

}  // namespace lanediff::reference
