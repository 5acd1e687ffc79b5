#pragma once

#include <functional>
#include <set>

namespace llvm {
class Function;
}

namespace lanediff {

// The kernel, and each function that it may call, directly or through a pointer. It follows no call from a
// function that `is_opaque`.
std::set<const llvm::Function*> reached_functions(
    const llvm::Function& kernel, const std::function<bool(const llvm::Function&)>& is_opaque = {});

}  // namespace lanediff
