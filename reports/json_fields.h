#pragma once

// The JSON fields of a result, in their order. The writer and the reader both walk this list. `io` has:
//
//   io(key, value)                  A number, text, an enum, a structure, or an optional or vector of those
//   io.or_null(key, text)           Empty text is null
//   io.as(key, value, write, read)  Through a conversion
//   io.flattened(optional)          The fields of another structure, all null if there is none

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "result/report.h"
#include "support/error.h"

namespace lanediff::json {

constexpr FindingKind last_of(FindingKind) { return FindingKind::MemoryOrder; }
constexpr Side last_of(Side) { return Side::Both; }
constexpr Verdict last_of(Verdict) { return Verdict::Undecided; }
constexpr Reason last_of(Reason) { return Reason::Stopped; }
constexpr ReferenceReport::Outcome last_of(ReferenceReport::Outcome) {
  return ReferenceReport::Outcome::StepLimit;
}

// Const for the writer.
template <class T, class Structure>
concept Is = std::same_as<std::remove_const_t<T>, Structure>;

void fields(auto& io, Is<Location> auto& location) {
  io("pc", location.pc);
  io("instruction", location.instruction);
  io.or_null("function", location.function);
  io("source", location.source);
}

// As text, because many readers of JSON round numbers above 2^53.
inline std::optional<std::string> mask_text(std::optional<u64> mask) {
  return mask ? std::optional(fmt::format("{:016x}", *mask)) : std::nullopt;
}

inline u64 mask_in(const std::optional<std::string>& text) {
  u64 mask = 0;
  std::from_chars(text->data(), text->data() + text->size(), mask, 16);
  return mask;
}

void fields(auto& io, Is<TraceStep> auto& step) {
  io("role", step.role);
  fields(io, step.location);
  io.as("exec", step.exec, mask_text, mask_in);
  io.or_null("remark", step.remark);
  io("step", step.step);
  io.or_null("value", step.value);
}

void fields(auto& io, Is<WavePlace> auto& place) {
  io("workgroup", place.workgroup);
  io("wave", place.wave);
  io("lane", place.lane);
  io("step", place.step);
}

void fields(auto& io, Is<RegisterValue> auto& value) {
  io("register", value.name);
  io("values", value.words);
  io("source_lane", value.source_lane);
}

void fields(auto& io, Is<TracedAccess> auto& access) {
  io("kind", access.kind);
  io("memory", access.memory);
  io("offset", access.offset);
  io("bytes", access.bytes);
}

void fields(auto& io, Is<WaveStep> auto& step) {
  io("step", step.number);
  fields(io, step.location);
  io.as("exec", step.exec, mask_text, mask_in);
  io("reads", step.reads);
  io("writes", step.writes);
  io("accesses", step.accesses);
}

void fields(auto& io, Is<WaveTrace> auto& trace) {
  io("registers", trace.registers);
  io("steps", trace.steps);
}

void fields(auto& io, Is<Detail> auto& detail) {
  io("label", detail.label);
  io("text", detail.text);
}

void fields(auto& io, Is<Stretch> auto& stretch) {
  io("instructions", stretch.instructions);
  fields(io, stretch.start);
}

void fields(auto& io, Is<ValueTable::Row> auto& row) {
  io("element", row.element);
  io("wanted", row.wanted);
  io("found", row.found);
}

void fields(auto& io, Is<ValueTable> auto& table) {
  io("wanted_label", table.wanted_label);
  io("found_label", table.found_label);
  io("rows", table.rows);
}

inline std::vector<u64> lanes_in(u64 mask) {
  std::vector<u64> lanes;
  for (; mask != 0; mask &= mask - 1) lanes.push_back(std::countr_zero(mask));
  return lanes;
}

inline u64 mask_of(const std::vector<u64>& lanes) {
  u64 mask = 0;
  for (const u64 lane : lanes) {
    if (lane >= 64) throw InputError("a wave has no lane {}", lane);
    mask |= u64{1} << lane;
  }
  return mask;
}

void fields(auto& io, Is<Finding> auto& finding) {
  io("kind", finding.kind);
  io("side", finding.side);
  io("message", finding.message);
  io.as(
      "lanes", finding.lanes, [&](u64 mask) { return lanes_in(mask & low_bits(finding.wave_size)); },
      mask_of);
  io.flattened(finding.location);
  io.or_null("rule", finding.rule);
  io.or_null("argument", finding.argument);
  std::string signature = finding.signature();
  io("signature", signature);
  io.or_null("register", finding.register_name);
  io.or_null("citation", finding.citation);
  io.or_null("mend", finding.mend);
  io("details", finding.details);
  io("trace", finding.trace);
  io.as("wave_size", finding.wave_size, std::identity{},
        [](unsigned lanes) { return lanes == 32 ? 32U : 64U; });
  io("values", finding.values);
  io("elements", finding.elements);
  io("wave", finding.wave);
}

void fields(auto& io, Is<CodeSize> auto& size) {
  io("instructions", size.instructions);
  io("valu", size.valu);
  io("sgprs", size.sgprs);
  io("vgprs", size.vgprs);
}

void fields(auto& io, Is<ChosenVariant> auto& chosen) {
  io("transformation", chosen.transformation);
  io("variant", chosen.variant);
  io.or_null("label", chosen.label);
  io.or_null("pass", chosen.pass);
  io("summary", chosen.summary);
}

void fields(auto& io, Is<PassActivity> auto& activity) {
  io("pass", activity.pass);
  io("fired", activity.fired);
  io("before", activity.before);
  io("after", activity.after);
  io("changes", activity.changes);
}

void fields(auto& io, Is<TransformationReport> auto& report) {
  io("side", report.side);
  io("variants", report.variants);
  io("passes", report.passes);
  io("code", report.code);
  io("same_code", report.has_same_code);
}

void fields(auto& io, Is<ReferenceReport> auto& report) {
  io("outcome", report.outcome);
  io.or_null("message", report.message);
  io("steps", report.steps);
  io("undefined_bytes", report.undefined_bytes);
  io("unsettled_bytes", report.unsettled_bytes);
}

void fields(auto& io, Is<Disassembly::Line> auto& line) {
  io("pc", line.pc);
  io.or_null("instruction", line.instruction);
}

void fields(auto& io, Is<Disassembly> auto& code) {
  io("side", code.side);
  io.or_null("function", code.function);
  io("lines", code.lines);
}

// Down, so that 1 means all; and so that a share which was read back stays as it is.
inline std::optional<double> rounded(std::optional<double> share) {
  return share ? std::optional(std::floor(*share * 1e4 + 1e-9) / 1e4) : std::nullopt;
}

void fields(auto& io, Is<Result> auto& result) {
  io("case", result.case_file);
  io("name", result.name);
  io.or_null("kernel", result.kernel);
  io.or_null("target", result.target);
  io("device", result.device);
  io("builds", result.builds);
  io("front_end", result.front_end);
  io("verdict", result.verdict);
  io("reason", result.reason);
  io("reason_code", result.reason_code);
  io.as("coverage", result.coverage, rounded, std::identity{});
  io.as("compared", result.compared, rounded, std::identity{});
  io("checkers_only", result.asked_only_checkers);
  io("scanned", result.scanned);
  io("unrun_changes", result.unrun_changes);
  io("launches", result.launches);
  io("launch_details", result.launch_details);
  io("reference", result.reference);
  io("findings", result.findings);
  io("notes", result.notes);
  io("transformations", result.transformations);
  io("disassemblies", result.disassemblies);
  io.or_null("temps", result.temps);
  io.or_null("command", result.command);
  io.or_null("next", result.next);
  io.or_null("job", result.job);
  io("passed_on_retry", result.passed_on_retry);
  io("wave_trace", result.wave_trace);
}

void fields(auto& io, Is<Shard> auto& shard) {
  io("index", shard.index);
  io("count", shard.count);
  io("plan", shard.plan);
  io("places", shard.places);
}

// A night is only written: its history is the database.
void fields(auto& io, const Track& track) {
  io("standing", track.standing);
  io("flaky", track.is_flaky);
  io("since", track.since);
  io("recent", track.recent);
  io.or_null("remark", track.remark);
  io.or_null("culprit", track.investigation.culprit);
  io.or_null("reduced_case", track.investigation.reduced_case);
  io.or_null("account", track.investigation.account);
}

void fields(auto& io, const decltype(NightTotals::verdicts)& counts) {
  for (size_t i = 0; i < kVerdicts.size(); ++i) io(std::string(name_of(kVerdicts[i])).c_str(), counts[i]);
}

void fields(auto& io, const NightTotals& totals) {
  io("number", totals.number);
  io("started", totals.started);
  io("exit_code", totals.exit_code);
  io("verdicts", totals.verdicts);
}

void fields(auto& io, const Night& night) {
  io("trend", night.trend);
  io("gone", night.gone);
  io("remarks", night.remarks);
}

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Plain = std::is_arithmetic_v<T> || std::same_as<T, std::string>;
template <class T>
concept List = !Plain<T> && requires(T value) { value.emplace_back(); };

}  // namespace lanediff::json
