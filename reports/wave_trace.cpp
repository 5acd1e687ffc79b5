#include "reports/wave_trace.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "reports/escape.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string values_text(const std::vector<RegisterValue>& values, unsigned lane) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const auto& [name, words, source_lane] : values) {
    parts.push_back(source_lane ? fmt::format("{}@{}={:#x}", name, *source_lane, words[*source_lane])
                                : fmt::format("{}={:#x}", name, words[words.size() == 1 ? 0 : lane]));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

[[noreturn]] void refuse_stream() {
  throw InputError("cannot write the trace: {}", std::generic_category().message(errno));
}

}  // namespace

std::string TraceWriter::start() const {
  const auto& [result, finding, place, place_text, wave_size, conditions] = heading_;
  const Finding* shown = finding != nullptr || result.findings.empty() ? finding : result.findings.data();
  const std::string about =
      shown != nullptr ? fmt::format("{}: {}", name_of(shown->kind), first_line(shown->message)) : "";
  if (is_json_) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    std::string text = dumped({{"format", kJsonFormat},
                               {"wave_size", wave_size},
                               {"workgroup", place.workgroup},
                               {"wave", place.wave},
                               {"lane", place.lane},
                               {"case", result.case_file},
                               {"kernel", result.kernel},
                               {"target", result.target},
                               {"build", result.builds.back()},
                               {"verdict", name_of(result.verdict)},
                               {"finding", or_null(about)},
                               {"conditions", or_null(conditions)}});
    text.back() = ',';
    return text + "\n\"steps\":[";
  }
  std::string text =
      fmt::format("TRACE  {}  {}  {}  {}\n", result.name, result.target, result.builds.back(), place_text);
  text += fmt::format("  verdict {}{}\n", name_of(result.verdict),
                      result.reason ? ": " + first_line(*result.reason) : "");
  if (!about.empty()) text += "  finding " + about + '\n';
  if (finding == nullptr && !result.findings.empty())
    text +=
        "  note    no wave is known for it, so this one may show nothing; for a missing store, --good finds "
        "it\n";
  if (!conditions.empty()) text += "  rerun   " + conditions + '\n';
  if (!result.temps.empty()) text += "  temps   " + result.temps + '\n';
  return printable(text) + fmt::format("\n{:>6}  {:<7} {:<{}}  {:<11}  {:<44}  read -> written\n", "step",
                                       "place", "exec", wave_size / 4, "", "instruction");
}

std::string TraceWriter::line_of(const WaveStep& step) const {
  const unsigned lane = heading_.place.lane;
  std::string line =
      fmt::format("{:>6}  {:<7} {:0{}x}  {:<11}  {:<44}  {}", step.number, place_of(step.location), step.exec,
                  heading_.wave_size / 4, bit(step.exec, lane) ? "" : fmt::format("lane {} off", lane),
                  step.location.instruction, values_text(step.reads, lane));
  if (!step.writes.empty()) line += (step.reads.empty() ? "-> " : " -> ") + values_text(step.writes, lane);
  for (const TracedAccess& access : step.accesses)
    line += fmt::format("  [{} {}+{:#x}]", access.kind, access.memory, access.offset);
  line.resize(line.find_last_not_of(' ') + 1);
  if (step.location.source) line += "  ; " + *step.location.source;
  line += '\n';

  const Finding* finding = heading_.finding;
  if (finding != nullptr && finding->wave->workgroup == heading_.place.workgroup &&
      finding->wave->wave == heading_.place.wave) {
    for (const TraceStep& own : finding->trace) {
      if (own.step != step.number) continue;
      line += fmt::format("{:>8}^ in the finding: {}{}{}\n", "", own.role, own.remark.empty() ? "" : ", ",
                          own.remark);
    }
  }
  return printable(line);
}

void TraceWriter::write(const std::string& text) const {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) refuse_stream();
}

void TraceWriter::add(const WaveStep& step) {
  const bool is_first = !std::exchange(has_started_, true);
  if (is_first) write(start());
  write(is_json_ ? (is_first ? "\n" : ",\n") + json_line(step) : line_of(step));
}

void TraceWriter::finish(const std::string& ending) {
  write(is_json_ ? "\n],\"end\":" + dumped(ending) + "}\n" : printable('\n' + ending + '\n'));
  if (std::fflush(stream_) != 0) refuse_stream();
}

}  // namespace lanediff
