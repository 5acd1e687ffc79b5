lanediff_library(hosted PRECOMPILED unoptimised USES lanediff_case lanediff_result
                 PRIVATE nlohmann_json::nlohmann_json)
