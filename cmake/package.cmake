# `cpack` makes a Debian package of all that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lanediff project" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "catches miscompiles in LLVM's AMDGPU backend")
set(CPACK_PACKAGE_DESCRIPTION "It builds a kernel with two compilers, runs both on a checking emulator,
compares every lane, and names the instructions and the pass at fault.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# The libraries are found by dpkg-shlibdeps. These are the programs that lanediff starts, and what they read.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LANEDIFF_LLVM}, lld-${LANEDIFF_LLVM}, llvm-${LANEDIFF_LLVM}, libamdhip64-dev, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "llvm-13, llvm-15, glslang-tools, spirv-tools, mesa-vulkan-drivers, python3-numpy, libfmt-dev, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS slurm-client)

set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/prerm)
include(CPack)
