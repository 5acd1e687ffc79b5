#pragma once

// LLVM's table of AMDGPU processors, which has a header of its own from LLVM 23 on.

#if __has_include(<llvm/TargetParser/AMDGPUTargetParser.h>)
#include <llvm/TargetParser/AMDGPUTargetParser.h>
#else
#include <llvm/TargetParser/TargetParser.h>
#endif
