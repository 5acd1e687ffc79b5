#include <charconv>
#include <nlohmann/json.hpp>

#include "reports/json.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Json = nlohmann::json;

// Null where the writer left it empty, or did not know the field yet.
const Json* field(const Json& object, const char* key) {
  if (!object.is_object())
    throw InputError("expected an object with \"{}\", and found {}", key, object.type_name());
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

template <class T>
std::optional<T> optional_at(const Json& object, const char* key) {
  const Json* value = field(object, key);
  return value == nullptr ? std::nullopt : std::optional(value->get<T>());
}

std::string text_at(const Json& object, const char* key) {
  return optional_at<std::string>(object, key).value_or("");
}

u64 number_at(const Json& object, const char* key) { return optional_at<u64>(object, key).value_or(0); }

template <class T>
std::vector<T> array_at(const Json& object, const char* key, T (*read)(const Json&)) {
  std::vector<T> values;
  const Json* array = field(object, key);
  if (array == nullptr) return values;
  if (!array->is_array()) throw InputError("\"{}\" is no array", key);
  for (const Json& value : *array) values.push_back(read(value));
  return values;
}

template <class Enum>
Enum named_at(const Json& object, const char* key, Enum last) {
  const std::string name = text_at(object, key);
  if (const std::optional<Enum> value = enum_named(name, last)) return *value;
  throw InputError(R"("{}" cannot be "{:.40}")", key, name);
}

u64 read_number(const Json& value) { return value.get<u64>(); }
std::string read_text(const Json& value) { return value.get<std::string>(); }

Location read_location(const Json& object) {
  return {text_at(object, "function"), number_at(object, "pc"), text_at(object, "instruction"),
          optional_at<std::string>(object, "source")};
}

TraceStep read_step(const Json& object) {
  TraceStep step{text_at(object, "role"), read_location(object), {}, text_at(object, "remark")};
  if (const std::string mask = text_at(object, "exec"); !mask.empty())
    std::from_chars(mask.data(), mask.data() + mask.size(), step.exec.emplace(), 16);
  return step;
}

Detail read_detail(const Json& object) { return {text_at(object, "label"), text_at(object, "text")}; }
Stretch read_stretch(const Json& object) {
  return {read_location(object), number_at(object, "instructions")};
}

ValueTable::Row read_value_row(const Json& object) {
  return {number_at(object, "element"), text_at(object, "wanted"), text_at(object, "found")};
}

Finding read_finding(const Json& object) {
  Finding finding{.kind = named_at(object, "kind", FindingKind::CompilerCrash),
                  .side = named_at(object, "side", Side::Both),
                  .rule = text_at(object, "rule"),
                  .argument = text_at(object, "argument"),
                  .message = text_at(object, "message"),
                  .wave_size = number_at(object, "wave_size") == 32 ? 32U : 64U,
                  .register_name = text_at(object, "register"),
                  .citation = text_at(object, "citation"),
                  .mend = text_at(object, "mend"),
                  .details = array_at(object, "details", read_detail),
                  .trace = array_at(object, "trace", read_step)};
  for (const u64 lane : array_at(object, "lanes", read_number)) {
    if (lane >= finding.wave_size) throw InputError("a wave has no lane {}", lane);
    finding.lanes |= u64{1} << lane;
  }
  if (field(object, "pc") != nullptr) finding.location = read_location(object);
  if (const Json* table = field(object, "values")) {
    finding.values = {text_at(*table, "wanted_label"), text_at(*table, "found_label"),
                      array_at(*table, "rows", read_value_row)};
  }
  return finding;
}

CodeSize read_size(const Json& object) {
  return {number_at(object, "instructions"), number_at(object, "valu"), number_at(object, "sgprs"),
          number_at(object, "vgprs")};
}

ChosenVariant read_variant(const Json& object) {
  return {text_at(object, "transformation"), text_at(object, "variant"), text_at(object, "label"),
          text_at(object, "pass"), text_at(object, "summary")};
}

PassActivity read_pass(const Json& object) {
  return {text_at(object, "pass"), number_at(object, "fired"), read_size(object.at("before")),
          read_size(object.at("after")), array_at(object, "changes", read_text)};
}

TransformationReport read_transformations(const Json& object) {
  TransformationReport report{named_at(object, "side", Side::Both),
                              array_at(object, "variants", read_variant),
                              array_at(object, "passes", read_pass)};
  if (const Json* code = field(object, "code")) report.code = read_size(*code);
  report.has_same_code = optional_at<bool>(object, "same_code").value_or(false);
  return report;
}

ReferenceReport read_reference(const Json& object) {
  return {named_at(object, "outcome", ReferenceReport::Outcome::StepLimit), text_at(object, "message"),
          number_at(object, "steps"), number_at(object, "undefined_bytes"),
          number_at(object, "unsettled_bytes")};
}

Disassembly::Line read_line(const Json& object) {
  return {number_at(object, "pc"), text_at(object, "instruction")};
}

Disassembly read_disassembly(const Json& object) {
  return {named_at(object, "side", Side::Both), text_at(object, "function"),
          array_at(object, "lines", read_line)};
}

Result read_result(const Json& object) {
  Result result;
  result.case_file = text_at(object, "case");
  result.name = optional_at<std::string>(object, "name").value_or(result.case_file);
  result.kernel = text_at(object, "kernel");
  result.target = text_at(object, "target");
  result.device = text_at(object, "device");
  result.builds = array_at(object, "builds", read_text);
  result.front_end = optional_at<std::string>(object, "front_end");
  result.verdict = named_at(object, "verdict", Verdict::Undecided);
  result.reason = optional_at<std::string>(object, "reason");
  result.coverage = optional_at<double>(object, "coverage");
  result.reason_code = enum_named(text_at(object, "reason_code"), Reason::ExpectContradictsSource);
  result.compared = optional_at<double>(object, "compared");
  result.asked_only_checkers = optional_at<bool>(object, "checkers_only").value_or(false);
  result.unrun_changes = array_at(object, "unrun_changes", read_stretch);
  result.launches = optional_at<u64>(object, "launches");
  result.launch_details = array_at(object, "launch_details", read_detail);
  if (const Json* reference = field(object, "reference")) result.reference = read_reference(*reference);
  result.findings = array_at(object, "findings", read_finding);
  result.notes = array_at(object, "notes", read_finding);
  result.transformations = array_at(object, "transformations", read_transformations);
  result.disassemblies = array_at(object, "disassemblies", read_disassembly);
  result.command = text_at(object, "command");
  result.next = text_at(object, "next");
  result.job = text_at(object, "job");
  result.passed_on_retry = optional_at<bool>(object, "passed_on_retry").value_or(false);
  return result;
}

Shard read_shard(const Json& object, size_t results) {
  Shard shard{static_cast<u32>(number_at(object, "index")), static_cast<u32>(number_at(object, "count")),
              text_at(object, "plan"), array_at(object, "places", read_number)};
  if (shard.index == 0 || shard.index > shard.count)
    throw InputError("there is no shard {} of {}", shard.index, shard.count);
  if (shard.places.size() != results)
    throw InputError("its shard had {} results, and it holds {}", shard.places.size(), results);
  return shard;
}

Report read_report(const Json& top) {
  if (!top.is_object() || !top.contains("format") || field(top, "results") == nullptr)
    throw InputError(R"(it lacks "format" or "results")");
  if (number_at(top, "format") != kJsonFormat)
    throw InputError("it has format {}, and this release reads {}", number_at(top, "format"), kJsonFormat);
  Report report{.results = array_at(top, "results", read_result)};
  if (const Json* shard = field(top, "shard")) report.shard = read_shard(*shard, report.results.size());
  return report;
}

}  // namespace

Report read_json_report(std::string_view text, const std::string& origin) {
  try {
    if (text.empty()) throw InputError("it is empty, as a shard that did not finish leaves it");
    return read_report(Json::parse(text));
  } catch (const std::exception& error) {
    std::string_view cause = error.what();
    if (cause.starts_with("[json.")) cause.remove_prefix(cause.find(' ') + 1);
    throw InputError("{}: is no whole JSON report of lanediff's: {:.300}", origin, cause);
  }
}

}  // namespace lanediff
