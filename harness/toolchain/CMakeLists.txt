lanediff_library(toolchain USES lanediff_case lanediff_catalogue lanediff_shader lanediff_vulkan
                 PRIVATE lanediff_llvm)
