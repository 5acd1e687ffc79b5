#pragma once

// LLVM's table of AMDGPU processors, which has a header of its own from LLVM 23 on.

#if __has_include(<llvm/TargetParser/AMDGPUTargetParser.h>)
#include <llvm/TargetParser/AMDGPUTargetParser.h>
#else
#include <llvm/TargetParser/TargetParser.h>
#endif

namespace lanediff {

// LLVM 21 dropped gfx940 and gfx941. They have gfx942's instructions and features.
inline llvm::StringRef name_in_llvm(llvm::StringRef processor) {
  return processor == "gfx940" || processor == "gfx941" ? "gfx942" : processor;
}

}  // namespace lanediff
