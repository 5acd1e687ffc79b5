# lanediff_library(NAME [USES target...] [PRIVATE target...] [TESTS_USE target...])
#
# The folder's sources become the library lanediff_NAME. Its *_test.cpp files, and all that is in a folder
# named *_tests, become the program NAME_test.
function(lanediff_library name)
  cmake_parse_arguments(ARG "" "" "USES;PRIVATE;TESTS_USE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "(_test|/main|_tests/[^/]*)\\.cpp$")
  list(FILTER tests INCLUDE REGEX "(_test|_tests/[^/]*)\\.cpp$")

  add_library(lanediff_${name} STATIC ${sources})
  set_target_properties(lanediff_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(lanediff_${name} PUBLIC ${PROJECT_SOURCE_DIR}/harness ${PROJECT_SOURCE_DIR})
  target_link_libraries(lanediff_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE})

  if(tests)
    lanediff_test(${name}_test SOURCES ${tests} USES lanediff_${name} ${ARG_TESTS_USE})
  endif()
endfunction()

function(lanediff_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  if(NOT LANEDIFF_TESTS)
    return()
  endif()
  add_executable(${name} ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${ARG_USES} GTest::gmock_main rapidcheck)
  # Optimising GoogleTest's macros takes longer than the tests run.
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE LANEDIFF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
