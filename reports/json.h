#pragma once

#include <span>
#include <string>

#include "result/report.h"

namespace lanediff {

constexpr int kJsonFormat = 1;
// Each takes about 100 kB, so a report holds only this many.
constexpr size_t kMostWaveTraces = 100;

// docs/results.md describes the format.
std::string json_report(std::span<const Result> results);
std::string json_report(const Report& report);
// The same for the HTML report: with no spaces, and with only so many disassemblies as a browser opens
// quickly.
std::string page_json(const Report& report);

// The results and the shard of what json_report wrote, in this release or an earlier one. Throws InputError,
// which starts with `origin`.
Report read_json_report(std::string_view text, const std::string& origin);

// How results pass between processes: one a line, without its end. A line that was cut short gives nothing.
std::string json_line(const Result& result);
std::optional<Result> read_json_line(std::string_view line);

std::string json_line(const WaveStep& step);

}  // namespace lanediff
