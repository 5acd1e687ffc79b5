# A project of its own, which tests its kernels with an installed lanediff.
cmake_minimum_required(VERSION 3.25)
project(kernel_tests CXX)

find_package(lanediff REQUIRED)
find_package(GTest REQUIRED)

add_executable(kernel_test kernel_test.cc)
target_link_libraries(kernel_test PRIVATE lanediff::lanediff GTest::gtest_main)
target_compile_definitions(kernel_test PRIVATE KERNELS="${PROJECT_SOURCE_DIR}/../../kernels")

enable_testing()
add_test(NAME kernel_test COMMAND kernel_test)
