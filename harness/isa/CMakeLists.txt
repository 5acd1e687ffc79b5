lanediff_library(isa USES lanediff_case PRIVATE lanediff_llvm)
# A row rounds exactly where it says so, and its lane loop must vectorise.
target_compile_options(lanediff_isa PRIVATE ${LANEDIFF_HOT_FLAGS} -ffp-contract=off -fno-math-errno -fno-trapping-math
                       $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
