lanediff_library(solve USES lanediff_support PRIVATE lanediff_z3)
