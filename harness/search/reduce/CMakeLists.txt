lanediff_library(reduce PRECOMPILED unoptimised USES lanediff_bisect PRIVATE lanediff_reports)
target_compile_definitions(lanediff_reduce PRIVATE LANEDIFF_VERSION="${PROJECT_VERSION}")
lanediff_embed(lanediff_reduce host.inc kHostTemplate host.cpp.in)
