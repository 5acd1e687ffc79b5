#include <nlohmann/json.hpp>

#include "reports/bisection.h"
#include "reports/json.h"

namespace lanediff {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<std::string>& text) { return text && !text->empty() ? Json(*text) : Json(); }

// Without its wave trace, which `trace` gives.
Json result_json(Result result) {
  result.wave_trace.reset();
  return Json::parse(json_report(std::span(&result, 1)))["results"][0];
}

Json experiments_json(const std::vector<Experiment>& experiments) {
  Json array = Json::array();
  for (const auto& [what, outcome, remark] : experiments)
    array.push_back({{"what", what}, {"outcome", name_of(outcome)}, {"remark", or_null(remark)}});
  return array;
}

Json passes_json(const PassBisection& found) {
  return {{"culprit", or_null(found.culprit)},
          {"function", or_null(found.function)},
          {"stage", or_null(found.stage)},
          {"confirmed", found.is_confirmed},
          {"account", found.account},
          {"suspects", found.suspects},
          {"exposed_by", or_null(found.exposed_by)},
          {"selector", or_null(found.selector)},
          {"first_stage", or_null(found.first_stage)},
          {"diff", or_null(found.diff)},
          {"experiments", experiments_json(found.experiments)}};
}

Json size_json(const CaseSize& size) {
  return {{"lines", size.lines}, {"work_items", size.work_items}, {"buffer_bytes", size.buffer_bytes}};
}

std::string document(const Json& fields) {
  Json whole{{"format", kJsonFormat}};
  whole.update(fields);
  return whole.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string json_report(const PassBisection& found, const std::string& next) {
  Json fields = passes_json(found);
  fields.update({{"out_of_time", found.ran_out_of_time},
                 {"next", or_null(next)},
                 {"result", result_json(found.failure)}});
  return document(fields);
}

std::string json_report(const HistoryBisection& found) {
  Json changes = Json::array();
  for (const VerdictChange& change : found.changes) {
    changes.push_back(
        {{"kind", std::array{"broke", "mended", "changed"}.at(static_cast<size_t>(change.kind))},
         {"before", change.before},
         {"after", change.after},
         {"skipped", change.skipped},
         {"fault", or_null(change.fault)}});
  }
  return document({{"culprit", or_null(found.culprit)},
                   {"subject", or_null(found.subject)},
                   {"changes", changes},
                   {"experiments", experiments_json(found.experiments)}});
}

std::string json_report(const Reduction& reduction) {
  return document({{"case", reduction.case_file.string()},
                   {"lit_tests", reduction.lit_tests},
                   {"host_program", reduction.host_program ? Json(*reduction.host_program) : Json()},
                   {"before", size_json(reduction.before)},
                   {"after", size_json(reduction.after)},
                   {"tests", reduction.tests},
                   {"obstacle", or_null(reduction.obstacle)},
                   {"out_of_time", reduction.ran_out_of_time},
                   {"passes", reduction.passes ? passes_json(*reduction.passes) : Json()},
                   {"result", result_json(reduction.result)}});
}

}  // namespace lanediff
