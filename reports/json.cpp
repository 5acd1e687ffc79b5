#include "reports/json.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace lanediff {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostDisassembledOnPage = 500;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class T, class Convert>
Json array_of(const T& values, Convert convert) {
  Json array = Json::array();
  for (const auto& value : values) array.push_back(convert(value));
  return array;
}

void add_location(Json& object, const std::optional<Location>& location) {
  object["pc"] = location ? Json(location->pc) : Json();
  object["instruction"] = location ? Json(location->instruction) : Json();
  object["function"] = location ? or_null(location->function) : Json();
  object["source"] = location ? or_null(location->source) : Json();
}

Json step_json(const TraceStep& step) {
  Json object{{"role", step.role}};
  add_location(object, step.location);
  // As text, because many readers of JSON round numbers above 2^53.
  object["exec"] = step.exec ? Json(fmt::format("{:016x}", *step.exec)) : Json();
  object["remark"] = or_null(step.remark);
  return object;
}

Json detail_json(const Detail& detail) { return {{"label", detail.label}, {"text", detail.text}}; }

Json stretch_json(const Stretch& stretch) {
  Json object{{"instructions", stretch.instructions}};
  add_location(object, stretch.start);
  return object;
}

Json values_json(const ValueTable& table) {
  const auto row_json = [](const ValueTable::Row& row) {
    return Json{{"element", row.element}, {"wanted", row.wanted}, {"found", row.found}};
  };
  return {{"wanted_label", table.wanted_label},
          {"found_label", table.found_label},
          {"rows", array_of(table.rows, row_json)}};
}

Json finding_json(const Finding& finding) {
  Json lanes = Json::array();
  for (unsigned lane = 0; lane < finding.wave_size; ++lane) {
    if (bit(finding.lanes, lane)) lanes.push_back(lane);
  }
  Json object{{"kind", name_of(finding.kind)},
              {"side", name_of(finding.side)},
              {"message", finding.message},
              {"lanes", lanes}};
  add_location(object, finding.location);
  object["rule"] = or_null(finding.rule);
  object["argument"] = or_null(finding.argument);
  object["signature"] = finding.signature();
  object["register"] = or_null(finding.register_name);
  object["citation"] = or_null(finding.citation);
  object["mend"] = or_null(finding.mend);
  object["details"] = array_of(finding.details, detail_json);
  object["trace"] = array_of(finding.trace, step_json);
  object["wave_size"] = finding.wave_size;
  object["values"] = finding.values ? values_json(*finding.values) : Json();
  return object;
}

Json size_json(const CodeSize& size) {
  return {
      {"instructions", size.instructions}, {"valu", size.valu}, {"sgprs", size.sgprs}, {"vgprs", size.vgprs}};
}

Json transformations_json(const TransformationReport& report) {
  const auto variant_json = [](const ChosenVariant& chosen) {
    return Json{{"transformation", chosen.transformation},
                {"variant", chosen.variant},
                {"label", or_null(chosen.label)},
                {"pass", or_null(chosen.pass)},
                {"summary", chosen.summary}};
  };
  const auto pass_json = [](const PassActivity& activity) {
    return Json{{"pass", activity.pass},
                {"fired", activity.fired},
                {"before", size_json(activity.before)},
                {"after", size_json(activity.after)},
                {"changes", activity.changes}};
  };
  return {{"side", name_of(report.side)},
          {"variants", array_of(report.variants, variant_json)},
          {"passes", array_of(report.passes, pass_json)},
          {"code", report.code ? size_json(*report.code) : Json()},
          {"same_code", report.has_same_code}};
}

Json reference_json(const ReferenceReport& report) {
  return {{"outcome", name_of(report.outcome)},
          {"message", or_null(report.message)},
          {"steps", report.steps},
          {"undefined_bytes", report.undefined_bytes},
          {"unsettled_bytes", report.unsettled_bytes}};
}

Json disassembly_json(const Disassembly& code) {
  const auto line_json = [](const Disassembly::Line& line) {
    return Json{{"pc", line.pc}, {"instruction", or_null(line.instruction)}};
  };
  return {{"side", name_of(code.side)},
          {"function", or_null(code.function)},
          {"lines", array_of(code.lines, line_json)}};
}

// Down, so that 1 means all; and so that a share which was read back stays as it is.
double rounded(double share) { return std::floor(share * 1e4 + 1e-9) / 1e4; }

Json result_json(const Result& result, bool with_code) {
  return {{"case", result.case_file},
          {"name", result.name},
          {"kernel", or_null(result.kernel)},
          {"target", or_null(result.target)},
          {"device", result.device},
          {"builds", result.builds},
          {"front_end", or_null(result.front_end)},
          {"verdict", name_of(result.verdict)},
          {"reason", or_null(result.reason)},
          {"reason_code", result.reason_code ? Json(name_of(*result.reason_code)) : Json()},
          {"coverage", result.coverage ? Json(rounded(*result.coverage)) : Json()},
          {"compared", result.compared ? Json(rounded(*result.compared)) : Json()},
          {"checkers_only", result.asked_only_checkers},
          {"unrun_changes", array_of(result.unrun_changes, stretch_json)},
          {"launches", or_null(result.launches)},
          {"launch_details", array_of(result.launch_details, detail_json)},
          {"reference", result.reference ? reference_json(*result.reference) : Json()},
          {"findings", array_of(result.findings, finding_json)},
          {"notes", array_of(result.notes, finding_json)},
          {"transformations", array_of(result.transformations, transformations_json)},
          {"disassemblies", with_code ? array_of(result.disassemblies, disassembly_json) : Json()},
          {"command", or_null(result.command)},
          {"next", or_null(result.next)},
          {"job", or_null(result.job)},
          {"passed_on_retry", result.passed_on_retry}};
}

Json track_json(const Track& track) {
  return {{"standing", name_of(track.standing)},
          {"flaky", track.is_flaky},
          {"since", track.since},
          {"recent", track.recent},
          {"remark", or_null(track.remark)},
          {"culprit", or_null(track.investigation.culprit)},
          {"reduced_case", or_null(track.investigation.reduced_case)},
          {"account", or_null(track.investigation.account)}};
}

Json totals_json(const NightTotals& totals) {
  Json verdicts;
  for (size_t i = 0; i < kVerdicts.size(); ++i)
    verdicts[std::string(name_of(kVerdicts[i]))] = totals.verdicts[i];
  return {{"number", totals.number},
          {"started", totals.started},
          {"exit_code", totals.exit_code},
          {"verdicts", verdicts}};
}

// File names and compilers' messages need not be UTF-8.
std::string dumped(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// A result at a time, since a tree of them all takes ten times the memory of their text.
std::string report_text(std::span<const Result> results, const std::optional<Shard>& shard,
                        const std::optional<Night>& night, int indent, size_t most_disassembled) {
  std::string text = fmt::format("{{\"format\": {},\n", kJsonFormat);
  if (shard) {
    const Json part{
        {"index", shard->index}, {"count", shard->count}, {"plan", shard->plan}, {"places", shard->places}};
    text += "\"shard\": " + dumped(part, -1) + ",\n";
  }
  if (night) {
    const Json history{
        {"trend", array_of(night->trend, totals_json)}, {"gone", night->gone}, {"remarks", night->remarks}};
    text += "\"night\": " + dumped(history, indent) + ",\n";
  }
  text += "\"results\": [";
  size_t disassembled = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    Json object =
        result_json(results[i], results[i].disassemblies.empty() || disassembled++ < most_disassembled);
    if (night) object["history"] = track_json(night->tracks[i]);
    text += (i == 0 ? "\n" : ",\n") + dumped(object, indent);
  }
  text += "\n]}\n";
  return text;
}

}  // namespace

std::string json_report(std::span<const Result> results) { return report_text(results, {}, {}, 1, SIZE_MAX); }

std::string json_report(const Report& report) {
  return report_text(report.results, report.shard, report.night, 1, SIZE_MAX);
}

std::string page_json(const Report& report) {
  return report_text(report.results, report.shard, report.night, -1, kMostDisassembledOnPage);
}

}  // namespace lanediff
