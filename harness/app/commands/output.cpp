#include "commands/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "commands/earlier_report.h"
#include "reports/formats.h"
#include "reports/json.h"
#include "support/error.h"
#include "support/replace_file.h"

namespace lanediff {
namespace {

const std::string kProgramStart = utc_now();

struct OutputFormat {
  const char* flag;
  std::optional<std::string> JudgeOptions::* file;
  std::string (*write)(const Report&);
};

constexpr std::array<OutputFormat, 4> kFormats{{{"--json", &JudgeOptions::json, json_report},
                                                {"--junit", &JudgeOptions::junit, junit_report},
                                                {"--markdown", &JudgeOptions::markdown, markdown_report},
                                                {"--html", &JudgeOptions::html, html_report}}};

void check_writable(const char* flag, const std::string& file) {
  if (const std::optional<int> descriptor = descriptor_named(file)) {
    const int mode = fcntl(*descriptor, F_GETFL);
    if (mode < 0 || (mode & O_ACCMODE) == O_RDONLY)
      throw InputError("{} {}: is not open for writing", flag, file);
    return;
  }
  std::error_code ignored;
  // Opening a pipe would wait for its reader, and closing it would end that reader's input.
  if (fs::is_fifo(file, ignored)) return;
  const bool existed = fs::exists(fs::symlink_status(file, ignored));
  if (!std::ofstream(file, std::ios::app))
    throw InputError("{} {}: cannot write it: {}", flag, file, std::generic_category().message(errno));
  if (!existed) fs::remove(file, ignored);
}

bool is_plain_file(const std::string& file) {
  std::error_code ignored;
  return !descriptor_named(file) && fs::is_regular_file(file, ignored);
}

// A flag whose FILE was forgotten takes the next PATH for it.
void check_nothing_is_lost(const char* flag, const std::string& file,
                           const std::vector<std::string>& inputs) {
  if (!is_plain_file(file)) return;
  std::error_code ignored;
  if (std::ranges::any_of(inputs,
                          [&](const std::string& input) { return fs::equivalent(input, file, ignored); }))
    throw InputError("{} {}: is also an input, and the report would replace it", flag, file);
  if (!fs::is_empty(file, ignored) && !is_earlier_report(file)) {
    throw InputError(
        "{} {}: holds something other than a lanediff report, which would be lost; name another file, or "
        "remove it",
        flag, file);
  }
}

// So that `r.json` and `./r.json` are one.
std::string real_name(const std::string& file) {
  std::error_code error;
  if (file == "-" || file.empty() || (fs::exists(file, error) && !is_plain_file(file))) return file;
  const fs::path real = fs::weakly_canonical(fs::absolute(file), error);
  return error ? file : real.string();
}

}  // namespace

void discard_old_shard(const JudgeOptions& options) {
  if (!options.shard || !options.json || options.json == "-" || !is_plain_file(*options.json)) return;
  try {
    if (!read_json_report(read_file(*options.json), *options.json).shard) return;
  } catch (const InputError&) {
    // A merge refuses it too.
    return;
  }
  replace_file(*options.json, "");
}

void check_outputs(const JudgeOptions& options) {
  std::map<std::string, const char*> flags_by_file;
  if (options.printed_buffer) flags_by_file["-"] = "--print";
  for (const OutputFormat& format : kFormats) {
    const std::optional<std::string>& file = options.*format.file;
    if (!file) continue;
    const auto [first, is_free] = flags_by_file.try_emplace(real_name(*file), format.flag);
    if (!is_free) {
      throw InputError("{} and {} {} cannot both have {}", first->second, format.flag, *file,
                       file == "-" ? "standard output" : "that file");
    }
    if (file == "-") continue;
    check_nothing_is_lost(format.flag, *file, options.paths);
    check_writable(format.flag, *file);
  }
}

void write_report_file(const char* flag, const std::string& file, std::string_view content) {
  // The run itself, or its program, may have put something there.
  check_nothing_is_lost(flag, file, {});
  replace_file(file, content);
}

void write_outputs(const JudgeOptions& options, const Report& report) {
  // What was printed comes first, where a report's file is standard output by another name.
  std::fflush(stdout);
  for (const OutputFormat& format : kFormats) {
    const std::optional<std::string>& file = options.*format.file;
    if (file == "-") {
      fmt::print("{}", format.write(report));
    } else if (file) {
      write_report_file(format.flag, *file, format.write(report));
    }
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw InputError("cannot write to standard output: {}", std::generic_category().message(errno));
}

void write_outputs(const JudgeOptions& options, std::span<const Result> results) {
  write_outputs(options, Report{.results = {results.begin(), results.end()}, .started = kProgramStart});
}

std::FILE* text_stream(const JudgeOptions& options) {
  const auto is_printed = [&](const OutputFormat& format) {
    const std::optional<std::string>& file = options.*format.file;
    // `--json /dev/stdout > FILE` leaves only the report there.
    std::error_code ignored;
    return file == "-" ||
           (file && descriptor_named(*file) == STDOUT_FILENO && fs::is_regular_file(*file, ignored));
  };
  return options.printed_buffer || std::ranges::any_of(kFormats, is_printed) ? stderr : stdout;
}

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return isatty(fileno(stream)) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

void make_paths_absolute(JudgeOptions& options) {
  for (std::string& input : options.paths) input = fs::absolute(input);
  if (options.temps_folder) options.temps_folder = fs::absolute(*options.temps_folder);
  for (const OutputFormat& format : kFormats) {
    std::optional<std::string>& file = options.*format.file;
    if (file && file != "-" && !file->empty()) file = fs::absolute(*file);
  }
}

}  // namespace lanediff
