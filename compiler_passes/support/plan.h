#pragma once

#include <map>

#include "compiler_passes/support/pass.h"

namespace lanediff::gcn {

// One of LLVM's passes with ours around it, in the order that they run. The key is the name of LLVM's.
using Plan = std::map<StringRef, std::vector<const PassInfo*>>;

// For the variants that -gcn selects. It also sets the one option of LLVM's whose default they change.
Plan make_plan(CodeGenOptLevel level);

}  // namespace lanediff::gcn
