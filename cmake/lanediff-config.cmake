# find_package(lanediff) gives the library lanediff::lanediff and the program lanediff::program.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Threads)

if(NOT TARGET lanediff::lanediff)
  # Through links, because /lib is one.
  get_filename_component(_lanediff_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_lanediff_prefix "${_lanediff_prefix}/../../.." ABSOLUTE)
  add_library(lanediff::lanediff SHARED IMPORTED)
  set_target_properties(lanediff::lanediff PROPERTIES
                        IMPORTED_LOCATION "${_lanediff_prefix}/lib/lanediff/liblanediff.so"
                        IMPORTED_SONAME liblanediff.so
                        INTERFACE_INCLUDE_DIRECTORIES "${_lanediff_prefix}/include/lanediff"
                        INTERFACE_COMPILE_FEATURES cxx_std_20
                        INTERFACE_LINK_LIBRARIES "fmt::fmt;Threads::Threads")
  add_executable(lanediff::program IMPORTED)
  set_target_properties(lanediff::program PROPERTIES IMPORTED_LOCATION "${_lanediff_prefix}/bin/lanediff")
  unset(_lanediff_prefix)
endif()
