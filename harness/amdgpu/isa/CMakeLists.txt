lanediff_library(isa PRECOMPILED lanes USES lanediff_subtarget PRIVATE lanediff_llvm)
