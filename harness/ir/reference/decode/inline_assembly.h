#pragma once

namespace llvm {
class Module;
}

namespace lanediff::reference {

// Replaces inline assembly by IR that means the same, where it is only plain arithmetic on its operands,
// waits and barriers. The rest stays as it is.
void lower_inline_assembly(llvm::Module& module);

}  // namespace lanediff::reference
