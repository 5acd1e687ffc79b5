lanediff_library(cli USES lanediff_judge lanediff_reports PRIVATE CLI11::CLI11 lanediff_llvm)
target_compile_definitions(lanediff_cli PRIVATE LANEDIFF_VERSION="${PROJECT_VERSION}")
# CLI11 is all headers, and slow to optimise.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(lanediff main.cpp)
target_link_libraries(lanediff PRIVATE lanediff_cli)
