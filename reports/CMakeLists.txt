lanediff_library(reports USES lanediff_result PRIVATE nlohmann_json::nlohmann_json TESTS_USE nlohmann_json::nlohmann_json)
