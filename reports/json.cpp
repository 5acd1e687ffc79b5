#include "reports/json.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace lanediff {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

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
                {"pass", or_null(chosen.pass)}};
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

Json result_json(const Result& result) {
  return {{"case", result.case_file},
          {"name", result.name},
          {"kernel", or_null(result.kernel)},
          {"target", or_null(result.target)},
          {"device", result.device},
          {"builds", result.builds},
          {"front_end", or_null(result.front_end)},
          {"verdict", name_of(result.verdict)},
          {"reason", or_null(result.reason)},
          // Rounded down, so that 1 means all.
          {"coverage", result.coverage ? Json(std::floor(*result.coverage * 1e4) / 1e4) : Json()},
          {"unrun_changes", array_of(result.unrun_changes, stretch_json)},
          {"launches", or_null(result.launches)},
          {"launch_details", array_of(result.launch_details, detail_json)},
          {"reference", result.reference ? reference_json(*result.reference) : Json()},
          {"findings", array_of(result.findings, finding_json)},
          {"notes", array_of(result.notes, finding_json)},
          {"transformations", array_of(result.transformations, transformations_json)}};
}

}  // namespace

std::string json_report(std::span<const Result> results) {
  const Json report{{"format", kFormat}, {"results", array_of(results, result_json)}};
  // File names and compilers' messages need not be UTF-8.
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace lanediff
