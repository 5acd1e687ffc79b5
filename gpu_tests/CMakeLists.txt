lanediff_test(gpu_test SOURCES devices_test.cpp USES lanediff_judge lanediff_reports)
add_dependencies(gpu_test lanediff_own_files)

# With no AMD GPU, the stand-in runtime drives the same HIP code.
add_test(NAME gpu_test.hip_under_exec
         COMMAND lanediff exec --fail-on error -- $<TARGET_FILE:gpu_test> --gtest_filter=*/hip)
set_tests_properties(gpu_test.hip_under_exec PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED|FAILED")
