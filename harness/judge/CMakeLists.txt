lanediff_library(judge USES lanediff_checks lanediff_devices lanediff_scan lanediff_hip_launch lanediff_reference
                 lanediff_infer lanediff_toolchain PRIVATE lanediff_llvm lanediff_reports)
