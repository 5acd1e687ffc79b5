#pragma once

#include <llvm/CodeGen/MachineFunctionPass.h>

#include "compiler_passes/support/code.h"

namespace lanediff::gcn {

// Changes a function, and returns how often it fired.
using Rewrite = unsigned (*)(const Code& code);

struct PassDescription {
  // What -run-pass, -print-after and -opt-bisect-limit call it.
  StringRef name;
  // One of these two names a pass of LLVM's that runs once in the pipeline.
  StringRef before;
  StringRef after;
  // It must then keep them up to date.
  bool needs_intervals = false;
  // It works on SelectionDAG's output, in which copies from a VGPR to an SGPR are still allowed.
  bool needs_selection_dag = false;
  // It takes back another pass's temporary marks, or only looks. Such a pass is never skipped or reported.
  bool is_bookkeeping = false;

  StringRef neighbour() const { return before.empty() ? after : before; }
};

class RewritePass : public MachineFunctionPass {
 public:
  RewritePass(char& id, const PassDescription& description, Rewrite rewrite)
      : MachineFunctionPass(id), description_(description), rewrite_(rewrite) {}

  StringRef getPassName() const override { return description_.name; }
  void getAnalysisUsage(AnalysisUsage& usage) const override;
  bool runOnMachineFunction(MachineFunction& function) override;

 private:
  const PassDescription& description_;
  Rewrite rewrite_;
};

struct KnownPass {
  PassDescription description;
  const PassInfo* info;
};

// Null if it is not one of ours.
const KnownPass* find_pass(StringRef name);
void register_pass(const PassDescription& description, const char& id, PassInfo::NormalCtor_t create);

// A static object of this type makes `rewrite` a pass that LLVM knows.
template <Rewrite rewrite>
class Registration {
 public:
  explicit Registration(const PassDescription& description) {
    static const PassDescription kept = description;
    static char id;
    register_pass(kept, id, []() -> Pass* { return new RewritePass(id, kept, rewrite); });
  }
};

}  // namespace lanediff::gcn
