lanediff_library(judge USES lanediff_checks lanediff_devices lanediff_explain lanediff_hosted lanediff_reference
                 lanediff_infer lanediff_toolchain)
