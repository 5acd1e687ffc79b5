#include "cli/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "reports/json.h"
#include "support/error.h"
#include "support/files.h"

namespace lanediff {

void check_outputs(const JudgeOptions& options) {
  if (!options.json || options.json == "-") return;
  const std::string& file = *options.json;
  const bool existed = fs::exists(file);
  if (!std::ofstream(file, std::ios::app))
    throw InputError("--json {}: cannot write it: {}", file, std::generic_category().message(errno));
  if (!existed) fs::remove(file);
}

void write_outputs(const JudgeOptions& options, std::span<const Result> results) {
  if (options.json == "-") {
    fmt::print("{}", json_report(results));
  } else if (options.json) {
    write_file(*options.json, json_report(results));
  }
  if (std::fflush(stdout) != 0)
    throw InputError("cannot write to standard output: {}", std::generic_category().message(errno));
}

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return isatty(fileno(stream)) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

}  // namespace lanediff
