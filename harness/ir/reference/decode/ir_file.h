#pragma once

#include <llvm/IR/Module.h>
#include <set>

#include "support/files.h"

namespace llvm {
class AsmParserContext;
class SMDiagnostic;
}  // namespace llvm

namespace lanediff::reference {

// A module of valid IR, with AMDGPU's data layout.
class IrFile {
 public:
  // Throws Unsupported for what LLVM cannot read, and InputError.
  IrFile(const fs::path& file, bool skips_opaque_calls);
  ~IrFile();

  const llvm::Module& module() const { return *module_; }
  // What its LLVM does not know, and has done without.
  const std::set<std::string>& left_out() const { return left_out_; }
  // Such as "kernel.ll:7: `br i1 %c, label %a, label %b`".
  std::string describe(const llvm::Instruction& instruction) const;

 private:
  // Returns where the parser stopped, if it did.
  std::optional<llvm::SMDiagnostic> parse(const std::string& text);
  void parse_newer(const std::string& text);

  // Empty for a file that is gone by the time that anyone reads a message.
  std::string name_;
  std::set<std::string> left_out_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<llvm::AsmParserContext> lines_;
};

}  // namespace lanediff::reference
