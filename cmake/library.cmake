# An include leaves out the group, as in "case/case.h".
set(LANEDIFF_GROUPS base amdgpu ir search app)
list(TRANSFORM LANEDIFF_GROUPS PREPEND ${PROJECT_SOURCE_DIR}/harness/ OUTPUT_VARIABLE LANEDIFF_INCLUDE_ROOTS)
list(APPEND LANEDIFF_INCLUDE_ROOTS ${PROJECT_SOURCE_DIR}/harness ${PROJECT_SOURCE_DIR})

# lanediff_library(NAME [PRECOMPILED set] [USES target...] [PRIVATE target...] [TESTS_USE target...])
#
# The folder's sources become the library lanediff_NAME. Its *_test.cpp files, and all that is in a folder
# named *_tests, become the program NAME_test. A subfolder with a CMakeLists.txt is a library of its own.
function(lanediff_library name)
  cmake_parse_arguments(ARG "" "PRECOMPILED" "USES;PRIVATE;TESTS_USE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  file(GLOB_RECURSE others */CMakeLists.txt)
  list(REMOVE_ITEM others ${CMAKE_CURRENT_LIST_FILE})
  foreach(other ${others})
    cmake_path(GET other PARENT_PATH folder)
    file(GLOB_RECURSE theirs ${folder}/*)
    list(REMOVE_ITEM sources ${theirs})
  endforeach()
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "(_test|/main|_tests/[^/]*)\\.cpp$")
  list(FILTER tests INCLUDE REGEX "(_test|_tests/[^/]*)\\.cpp$")

  add_library(lanediff_${name} STATIC ${sources})
  set_target_properties(lanediff_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(lanediff_${name} PUBLIC ${LANEDIFF_INCLUDE_ROOTS})
  target_link_libraries(lanediff_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE})
  if(NOT ARG_PRECOMPILED)
    set(ARG_PRECOMPILED standard)
  endif()
  lanediff_use_precompiled(lanediff_${name} ${ARG_PRECOMPILED})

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
  lanediff_use_precompiled(${name} tests)
  target_compile_definitions(${name} PRIVATE LANEDIFF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# Makes the files one string, `constant`, which the target gets by including `header`.
function(lanediff_embed target header constant)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(text "constexpr std::string_view ${constant} = R\"embedded(")
  foreach(file ${ARGN})
    file(READ ${file} content)
    string(APPEND text "${content}")
  endforeach()
  file(CONFIGURE OUTPUT ${header} CONTENT "@text@)embedded\";\n" @ONLY)
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# A program or shared library that lanediff starts or loads. It lies in lib/lanediff, where own_file() looks.
function(lanediff_own_file target)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LANEDIFF_OWN_FOLDER}
                                             LIBRARY_OUTPUT_DIRECTORY ${LANEDIFF_OWN_FOLDER})
  add_dependencies(lanediff_own_files ${target})
  install(TARGETS ${target} DESTINATION lib/lanediff)
endfunction()

set(LANEDIFF_OWN_FOLDER ${PROJECT_BINARY_DIR}/lib/lanediff)
file(MAKE_DIRECTORY ${LANEDIFF_OWN_FOLDER})
add_custom_target(lanediff_own_files)
