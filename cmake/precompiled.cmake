# Parsing the same library headers takes half of each file's time, so each set is parsed once.
#
# lanediff_precompile(NAME [OPTIONS flag...] [USES target...] HEADERS header...)
function(lanediff_precompile name)
  cmake_parse_arguments(ARG "" "" "OPTIONS;USES;HEADERS" ${ARGN})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled/${name}.cpp CONTENT "")
  add_library(precompiled_${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/precompiled/${name}.cpp)
  target_link_libraries(precompiled_${name} PRIVATE fmt::fmt Threads::Threads ${ARG_USES})
  target_compile_options(precompiled_${name} PRIVATE ${ARG_OPTIONS})
  set_target_properties(precompiled_${name} PROPERTIES LANEDIFF_OPTIONS "${ARG_OPTIONS}")
  set(headers algorithm array atomic bit chrono cmath cstring filesystem functional map memory mutex optional
              set span string thread unordered_map variant vector fmt/format.h ${ARG_HEADERS})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  target_precompile_headers(precompiled_${name} PRIVATE ${headers})
endfunction()

# The target also gets the flags that the set was compiled with.
function(lanediff_use_precompiled target name)
  get_target_property(options precompiled_${name} LANEDIFF_OPTIONS)
  if(options)
    target_compile_options(${target} PRIVATE ${options})
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    # CMake would say -fPIE, which does not match.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
  target_precompile_headers(${target} REUSE_FROM precompiled_${name})
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Lets ccache keep what uses them.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

lanediff_precompile(standard)
lanediff_precompile(hot OPTIONS ${LANEDIFF_HOT_FLAGS})
# An operation rounds exactly where it says so, and its loop over lanes must vectorise.
lanediff_precompile(lanes OPTIONS ${LANEDIFF_HOT_FLAGS} -ffp-contract=off -fno-math-errno -fno-trapping-math
                                  $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
# For code that mostly waits for other programs: optimising it takes longer than it ever runs.
lanediff_precompile(unoptimised OPTIONS -O0)
lanediff_precompile(command_line OPTIONS -O0 USES CLI11::CLI11 HEADERS CLI/CLI.hpp)
lanediff_precompile(llvm_ir USES lanediff_llvm
                    HEADERS llvm/IR/Constants.h llvm/IR/Instructions.h llvm/IR/IntrinsicInst.h
                            llvm/IR/IntrinsicsAMDGPU.h llvm/IR/Module.h llvm/IR/Operator.h)
if(LANEDIFF_TESTS)
  lanediff_precompile(tests OPTIONS -O0 USES GTest::gmock HEADERS gmock/gmock.h)
endif()
