# A program of its own, because a driver brings its own LLVM: nothing here may link lanediff's.
find_package(Vulkan REQUIRED)
lanediff_library(vulkan_program PRECOMPILED unoptimised USES lanediff_vulkan Vulkan::Vulkan)
target_include_directories(lanediff_vulkan_program SYSTEM PRIVATE ${LANEDIFF_SPIRV_HEADERS})

add_executable(lanediff-vulkan main.cpp)
target_link_libraries(lanediff-vulkan PRIVATE lanediff_vulkan_program)
lanediff_own_file(lanediff-vulkan)
