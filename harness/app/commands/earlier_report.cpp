#include "commands/earlier_report.h"

#include <fstream>
#include <regex>

#include "case/text.h"

namespace lanediff {

bool is_earlier_report(const fs::path& file) {
  // The user's file may be gigabytes.
  std::string start(1024, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  const auto starts_with = [&](const char* pattern) {
    return std::regex_search(start, std::regex(pattern), std::regex_constants::match_continuous);
  };
  // A trace may be far too long to read.
  if (starts_with(R"(\{"format":\d+,"wave_size":\d+,"workgroup":)")) return true;
  if (starts_with(R"(\{\s*"format": ?\d+,)")) {
    const std::string json = read_file(file);
    return text::contains_any(json, {R"("results":)", R"("result":)", R"("experiments":)"});
  }
  return starts_with(R"(# lanediff: (\d+ result|Night \d+ (passes|fails)))") ||
         starts_with(R"(<\?xml [^>]*>\s*<testsuites name="lanediff")") ||
         starts_with(R"(<!DOCTYPE html>[\s\S]*<title>lanediff: (\d+ result|Night \d+ ))");
}

}  // namespace lanediff
