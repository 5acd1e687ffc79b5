# It links no LLVM, because the HIP runtime brings its own.
lanediff_library(hip_helper USES lanediff_support PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_executable(lanediff-hip main.cpp ${PROJECT_SOURCE_DIR}/harness/base/case/pointers.cpp)
target_link_libraries(lanediff-hip PRIVATE lanediff_hip_helper)
lanediff_use_precompiled(lanediff-hip unoptimised)
lanediff_own_file(lanediff-hip)
