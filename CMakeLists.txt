cmake_minimum_required(VERSION 3.25)

set(LANEDIFF_LLVM 22 CACHE STRING "The release of LLVM to build against: 22 or 23")

# Clang 22 vectorises the emulator's lane loops better than GCC 12. A compiler that the user names wins.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(LANEDIFF_CLANG NAMES clang++-22 clang++-${LANEDIFF_LLVM})
  if(LANEDIFF_CLANG)
    set(CMAKE_CXX_COMPILER ${LANEDIFF_CLANG})
  endif()
endif()

project(lanediff VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 23)
  # In the loop of v_cos_f16, among others, it gives every lane the first one's input.
  message(WARNING "The loop vectoriser of clang 23 miscompiles the emulator, so it is off. clang++-22 builds a faster lanediff.")
  add_compile_options(-fno-vectorize)
endif()

option(LANEDIFF_TESTS "Build the tests" ON)
option(LANEDIFF_SANITIZE "Build with ASan and UBSan" OFF)
option(LANEDIFF_PYTHON "Build the Python package, as the tests do anyway" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# For the folders that kernels spend their time in.
set(LANEDIFF_HOT_FLAGS -O3)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
if(LANEDIFF_SANITIZE)
  # Optimising instrumented lane loops would take longer than the tests.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0")
  set(LANEDIFF_HOT_FLAGS "")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

find_program(LANEDIFF_CCACHE ccache)
if(LANEDIFF_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${LANEDIFF_CCACHE})
endif()
if(CMAKE_CXX_COMPILER STREQUAL LANEDIFF_CLANG)
  add_link_options(-fuse-ld=lld)
endif()

include(cmake/dependencies.cmake)
include(cmake/precompiled.cmake)
include(cmake/library.cmake)

# In the order that data flows: a folder links only those before it.
add_subdirectory(compiler_passes)
foreach(folder support case result)
  add_subdirectory(harness/base/${folder})
endforeach()
add_subdirectory(reports)
foreach(folder amdgpu/subtarget ir/text ir/solve
               toolchain/shader devices/vulkan devices/vulkan/helper toolchain
               amdgpu/code_object amdgpu/isa amdgpu/emulator amdgpu/checks amdgpu/explain amdgpu/scan
               ir/reference ir/infer ir/generate
               devices/hip/helper devices/hip/launch devices judge
               devices/hip/runtime search/bisect search/reduce search/hunt app/nightly app/commands app/cli)
  add_subdirectory(harness/${folder})
endforeach()
if(LANEDIFF_PYTHON OR LANEDIFF_TESTS)
  add_subdirectory(harness/app/python)
endif()

include(cmake/install.cmake)
include(cmake/package.cmake)

if(LANEDIFF_TESTS)
  add_subdirectory(tests)
  add_subdirectory(gpu_tests)
endif()
